package io.kylinmr.spi.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.List;

/**
 * One cube's tails that have left memory, for a job whose topic no longer has all their messages.
 */
public record SavedTails(SharedFolder folder) {
  /** Where the tail of exactly these offsets is, if it was saved under this definition. */
  public TailExchange of(OffsetRange offsets, CubeDefinition definition) {
    String start = nameOf(offsets.start()) + "-" + SegmentFiles.fingerprint(definition);
    return new TailExchange(folder.child(nameOf(offsets.end())).child(start));
  }

  /** The chain must have a segment. */
  public void save(TailChain tail) throws IOException {
    of(new OffsetRange(tail.start(), tail.end()), tail.segments().get(0).recipe().definition())
        .deliver(tail);
  }

  /** Deletes those that end anywhere else. */
  public void keepEndingAt(List<TopicOffsets> ends) throws IOException {
    for (String name : folder.list("")) {
      if (ends.stream().noneMatch(end -> nameOf(end).equals(name))) {
        folder.child(name).delete();
      }
    }
  }

  /** A partition at offset 0 may be listed or not. */
  private static String nameOf(TopicOffsets at) {
    String text = at.topicId() + Maps.filterValues(at.byPartition(), offset -> offset > 0);
    return Hashing.sha256().hashString(text, UTF_8).toString();
  }
}
