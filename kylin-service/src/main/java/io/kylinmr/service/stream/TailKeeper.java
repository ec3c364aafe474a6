package io.kylinmr.service.stream;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.segment.ShownMessages;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.store.StoredDocument;
import io.kylinmr.spi.stream.SavedTails;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What outlasts one cube's tail: the count of what it has shown, and after a clean stop, itself.
 */
final class TailKeeper {
  private final String cube;
  private final StreamParts parts;
  private final StoredDocument<ShownMessages> document;
  private @Nullable TopicOffsets tidiedAt;

  TailKeeper(String cube, StreamParts parts) {
    this.cube = cube;
    this.parts = parts;
    document = parts.jobs().cubes().shown(cube);
  }

  /** Call it before a chain is shown. It writes nothing if that, or more, is noted already. */
  void note(TailChain chain) throws IOException {
    document.update(
        now ->
            now.filter(it -> it.start().isAt(chain.start()) && it.end().reaches(chain.end()))
                    .isPresent()
                ? Optional.empty()
                : Optional.of(
                    new ShownMessages(chain.start(), chain.end(), chain.counts().allMessages())));
  }

  /** By any server. */
  Optional<ShownMessages> noted() throws IOException {
    return document.get();
  }

  void save(List<TailChain> tails, StreamSegments segments) throws IOException {
    for (TailChain tail : tails) {
      if (tail.counts().allMessages() > 0) {
        saved().save(tail);
      }
    }
    tidy(segments);
  }

  boolean hasSaved(OffsetRange offsets, CubeDefinition definition) throws IOException {
    return saved().of(offsets, definition).isDelivered();
  }

  void tidyIfMoved(StreamSegments segments, TopicOffsets end) throws IOException {
    if (!end.equals(tidiedAt)) {
      tidy(segments);
      tidiedAt = end;
    }
  }

  /** Deletes the saved tails that no job will ask for. */
  private void tidy(StreamSegments segments) throws IOException {
    List<TopicOffsets> ends = new ArrayList<>();
    segments.growing().ifPresent(next -> ends.add(next.offsets().end()));
    noted().ifPresent(shown -> ends.add(shown.end()));
    segments.end().ifPresent(end -> ends.removeIf(end::reaches));
    saved().keepEndingAt(ends);
  }

  /** For a stream that is off. */
  void forget() throws IOException {
    document.delete();
    saved().folder().delete();
  }

  private SavedTails saved() {
    return new SavedTails(parts.workspace().tailFolder(cube));
  }
}
