package io.kylinmr.service.stream;

import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.spi.source.StreamSource;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks a topic for its bounds now and then, on a thread of its own, as a broker may not answer. */
final class TopicWatch implements Runnable {
  private static final Duration PERIOD = Duration.ofSeconds(2);
  private static final int MOST_SAMPLES = 10_000;

  /** {@code askedAt} is a {@link System#nanoTime} before the topic had these bounds. */
  record Sample(StreamSource.Bounds bounds, long askedAt) {}

  /** Asks the brokers. */
  @FunctionalInterface
  interface Question {
    StreamSource.Bounds ask() throws IOException, InterruptedException;
  }

  private final Question question;
  private final Runnable onSample;
  private final Trouble trouble;
  private final Alarm alarm = new Alarm();

  /** Those that had messages which answers still lack, the oldest first. */
  private final Deque<Sample> ahead = new ArrayDeque<>();

  private final long startedAt = System.nanoTime();
  private volatile @Nullable Sample last;

  private @Nullable TopicOffsets cubeEnd;
  private long cubeEndSeenAt;

  TopicWatch(String cube, Question question, Runnable onSample) {
    this.question = question;
    this.onSample = onSample;
    trouble = new Trouble(cube);
  }

  @Override
  public void run() {
    try {
      while (true) {
        ask();
        onSample.run();
        alarm.pause(PERIOD);
      }
    } catch (InterruptedException closed) {
      // Its tail has ended.
    }
  }

  void ask() throws InterruptedException {
    try {
      long now = System.nanoTime();
      Sample sample = new Sample(question.ask(), now);
      synchronized (this) {
        if (ahead.size() < MOST_SAMPLES) {
          ahead.add(sample);
        }
      }
      last = sample;
      trouble.clear();
    } catch (IOException | RuntimeException e) {
      StreamParts.throwIfInterrupted(e);
      trouble.set(e);
    }
  }

  void askSoon() {
    alarm.ring();
  }

  /** Empty until the broker has answered, and whenever it last did not. */
  Optional<Sample> sample() {
    return Optional.ofNullable(trouble.message() == null ? last : null);
  }

  /**
   * Only bounds that were asked for after the cube was seen to end there. Earlier ones may lie
   * before that end, as if the topic had been cut back. For one thread.
   */
  Optional<StreamSource.Bounds> boundsSince(TopicOffsets end) {
    if (!end.equals(cubeEnd)) {
      cubeEnd = end;
      cubeEndSeenAt = System.nanoTime();
      askSoon();
    }
    return sample().filter(one -> one.askedAt() - cubeEndSeenAt >= 0).map(Sample::bounds);
  }

  @Nullable String trouble() {
    return trouble.message();
  }

  /** As far as the broker has said. */
  long offsetsAfter(@Nullable TopicOffsets position) {
    Sample known = last;
    if (known == null) {
      return 0;
    }
    StreamSource.Bounds bounds = known.bounds();
    TopicOffsets from =
        position != null && position.isOfSameTopic(bounds.latest()) ? position : bounds.earliest();
    return from.orLater(bounds.latest()).sum() - from.sum();
  }

  /** For how long there has been a message after this position, or may have been unseen. */
  synchronized Duration timeAfter(@Nullable TopicOffsets position) {
    while (!ahead.isEmpty() && isWithin(ahead.element().bounds(), position)) {
      ahead.remove();
    }
    Sample oldest = ahead.isEmpty() ? last : ahead.element();
    return ahead.isEmpty() && trouble.message() == null
        ? Duration.ZERO
        : Duration.ofNanos(System.nanoTime() - (oldest == null ? startedAt : oldest.askedAt()));
  }

  /** A topic that a cube has left has nothing more for it. */
  private boolean isWithin(StreamSource.Bounds bounds, @Nullable TopicOffsets position) {
    Sample known = last;
    return (known != null && !known.bounds().latest().isOfSameTopic(bounds.latest()))
        || (position == null ? bounds.earliest() : position).withBase(0).reaches(bounds.latest());
  }
}
