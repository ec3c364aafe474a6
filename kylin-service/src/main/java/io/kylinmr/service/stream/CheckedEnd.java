package io.kylinmr.service.stream;

import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.spi.source.StreamSource;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Remembers under which leaders a cube's end was last found whole. The end itself keeps an idle
 * partition's old epoch for good, and asking about that takes a consumer. For one thread.
 */
final class CheckedEnd {
  /** Asks the brokers, also for cuts before a position. */
  @FunctionalInterface
  interface Question {
    StreamSource.Bounds ask(Optional<TopicOffsets> read) throws IOException, InterruptedException;
  }

  private @Nullable TopicOffsets checked;
  private Map<Integer, Integer> ownEpochs = Map.of();

  StreamSource.Bounds bounds(TopicOffsets end, Question question)
      throws IOException, InterruptedException {
    boolean isKnown = end.equals(checked) && end.epochs().equals(ownEpochs);
    StreamSource.Bounds bounds = question.ask(Optional.ofNullable(isKnown ? checked : end));
    if (isKnown && !bounds.cuts().isEmpty()) {
      // A cut counts only for a position of the epoch that it names.
      bounds = question.ask(Optional.of(end));
    }
    Map<Integer, Integer> epochs = new HashMap<>(end.epochs());
    if (end.isOfSameTopic(bounds.latest()) && bounds.cutBefore(end).isEmpty()) {
      epochs.putAll(bounds.latest().epochs());
    }
    checked = bounds.cuts().isEmpty() ? end.withEpochs(epochs) : null;
    ownEpochs = end.epochs();
    return bounds;
  }
}
