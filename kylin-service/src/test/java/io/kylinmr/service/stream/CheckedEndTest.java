package io.kylinmr.service.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.spi.source.StreamSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CheckedEndTest {
  private static final TopicOffsets END = at(5, 0);

  private final CheckedEnd checked = new CheckedEnd();
  private final List<Integer> epochsAsked = new ArrayList<>();
  private int leader = 1;
  private boolean isCut;

  private static TopicOffsets at(long offset, int epoch) {
    return new TopicOffsets("topic", List.of(offset), 0, Map.of(0, epoch));
  }

  /** As with Kafka, only an earlier leader's position is looked into. */
  private StreamSource.Bounds answer(Optional<TopicOffsets> read) {
    int epoch = read.orElseThrow().epochOf(0).orElseThrow();
    if (epoch != leader) {
      epochsAsked.add(epoch);
    }
    return new StreamSource.Bounds(
        at(0, 0),
        at(9, leader),
        isCut && epoch != leader ? Map.of(0, new StreamSource.Cut(epoch, 3)) : Map.of());
  }

  private long offsetsLost() throws Exception {
    return checked.bounds(END, this::answer).shortOf(END, 0);
  }

  @Test
  void eachNewLeaderIsAskedOnceAndALaterCutStillCounts() throws Exception {
    assertThat(List.of(offsetsLost(), offsetsLost(), offsetsLost())).containsOnly(0L);
    leader = 2;
    assertThat(List.of(offsetsLost(), offsetsLost())).containsOnly(0L);
    assertThat(epochsAsked).containsExactly(0, 1);

    leader = 3;
    isCut = true;
    assertThat(List.of(offsetsLost(), offsetsLost())).containsOnly(2L);
  }
}
