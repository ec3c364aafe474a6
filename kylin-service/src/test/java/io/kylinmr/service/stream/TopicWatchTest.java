package io.kylinmr.service.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.spi.source.StreamSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TopicWatchTest {
  private final AtomicLong latest = new AtomicLong(10);
  private final TopicWatch watch =
      new TopicWatch("clicks", () -> new StreamSource.Bounds(at(0), at(latest.get())), () -> {});

  private static TopicOffsets at(long offset) {
    return new TopicOffsets("topic", List.of(offset));
  }

  @Test
  void segmentsAreNotHeldToBoundsFromBeforeThem() throws InterruptedException {
    assertThat(watch.boundsSince(at(5))).isEmpty();
    watch.ask();
    assertThat(watch.boundsSince(at(5)).map(StreamSource.Bounds::latest)).contains(at(10));

    latest.set(30);
    assertThat(watch.boundsSince(at(20))).isEmpty();
    watch.ask();
    assertThat(watch.boundsSince(at(20)).map(StreamSource.Bounds::latest)).contains(at(30));

    latest.set(15);
    watch.ask();
    assertThat(watch.boundsSince(at(20)).map(StreamSource.Bounds::latest)).contains(at(15));
  }
}
