package io.kylinmr.server.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Compares a cube's stored state with the model's. */
final class States {
  private States() {}

  /** Returns the building segments. */
  static Map<Days, Segment> assertSame(Cube state, CubeModel model) {
    assertThat(state.readySegments())
        .map(segment -> Days.of(segment.extent()) + segment.id())
        .isEqualTo(model.ledger.live().stream().map(part -> part.days() + part.id()).toList());
    assertThat(state.enabled()).as("enabled").isEqualTo(model.version().enabled());
    assertThat(state.history().operations())
        .map(Operation::kind)
        .isEqualTo(model.ledger.entries().stream().map(Ledger.Entry::kind).toList());
    Map<Days, Segment> building =
        state.segments().stream()
            .filter(segment -> !segment.isReady())
            .collect(Collectors.toMap(segment -> Days.of(segment.extent()), segment -> segment));
    assertThat(building.keySet())
        .as("ranges that jobs hold")
        .containsExactlyInAnyOrderElementsOf(model.works.stream().map(work -> work.days).toList());
    return building;
  }

  /** Gives the parts that the model added after so many operations the ids of their segments. */
  static List<Version.Part> labelAddedSince(int earlier, Cube state, CubeModel model) {
    List<Operation> operations = state.history().operations();
    assertThat(operations).as("operations").hasSameSizeAs(model.ledger.entries());
    List<Version.Part> added = new ArrayList<>();
    for (Ledger.Entry entry : model.ledger.entries().subList(earlier, operations.size())) {
      for (Version.Part part : entry.added()) {
        Segment.Ref made = operations.get(entry.id() - 1).added().get(0);
        assertThat(Days.of(made.extent())).isEqualTo(part.days());
        part.label().set(made.id());
        added.add(part);
      }
    }
    return added;
  }
}
