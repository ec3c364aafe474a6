package io.kylinmr.catalog;

import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.Extent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Explains how changed definitions affect ready segments, and refuses to make their rows wrong. */
record SegmentGuard(CubeRepository cubes, SegmentDefinitions stored) {

  /** Returns a note for each cube whose segments the change concerns. */
  List<String> check(Projects before, List<Project> changed) throws IOException {
    List<String> refusals = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (Project project : changed) {
      for (DeclaredCube cube :
          before.find(project.name()).map(old -> old.cubes().values()).orElse(List.of())) {
        String name = cube.definition().name();
        DeclaredCube next = project.cubes().get(name);
        // Its state is not read without need, so that its damage blocks no other cube's change.
        if (next != null && isSameToSegments(cube, next)) {
          continue;
        }
        Cube state = cubes.get(name);
        if (state.readySegments().isEmpty()) {
          continue;
        }
        List<String> invalidating =
            next == null
                ? List.of("its name: a cube instance now gives its cube_desc another one")
                : rowChanges(cube, next, state);
        if (next == null || !invalidating.isEmpty()) {
          refusals.add(
              "The cube '%s' has ready segments, and none would have the right rows after this change:\n  %s\n"
                  .formatted(name, String.join("\n  ", invalidating)));
        } else {
          contentNote(cube.definition(), next.definition(), state).ifPresent(notes::add);
          retentionNote(cube, next, state).ifPresent(notes::add);
        }
      }
    }
    if (!refusals.isEmpty()) {
      throw new ConflictException(
          String.join("", refusals)
              + "Nothing was saved. Undo the change, apply the changed cube and model under new names, or purge the cube first.");
    }
    return notes;
  }

  private static boolean isSameToSegments(DeclaredCube cube, DeclaredCube next) {
    return ContentChanges.between(cube.definition(), next.definition()).isEmpty()
        && cube.upkeep().retentionRange() == next.upkeep().retentionRange();
  }

  /**
   * Allows a change back to the rows that a segment already has, as after a purge is rolled back.
   */
  private List<String> rowChanges(DeclaredCube cube, DeclaredCube next, Cube state) {
    List<String> changes = ContentChanges.ofRows(cube.definition(), next.definition());
    return changes.isEmpty()
            || state.readySegments().stream()
                .map(stored::of)
                .anyMatch(own -> ContentChanges.ofRows(own, next.definition()).isEmpty())
        ? List.of()
        : changes;
  }

  private Optional<String> contentNote(CubeDefinition before, CubeDefinition after, Cube state) {
    List<String> changes = ContentChanges.between(before, after);
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    Map<SegmentCompatibility, List<Extent>> ranges = new EnumMap<>(SegmentCompatibility.class);
    for (Segment segment : state.readySegments()) {
      ranges
          .computeIfAbsent(
              SegmentCompatibility.of(segment, stored.of(segment), after),
              same -> new ArrayList<>())
          .add(segment.extent());
    }
    List<String> lines = new ArrayList<>(List.of("The cube '%s' changes:".formatted(after.name())));
    changes.forEach(change -> lines.add("  " + change));
    ranges.forEach(
        (compatibility, some) ->
            lines.add(
                "%s (%d %s) %s"
                    .formatted(
                        Extent.list(some),
                        some.size(),
                        some.size() == 1 ? "segment" : "segments",
                        meaning(compatibility, after.name()))));
    return Optional.of(String.join("\n", lines));
  }

  private static String meaning(SegmentCompatibility compatibility, String cube) {
    return switch (compatibility) {
      case UP_TO_DATE -> "has this definition already.";
      case REWRITABLE ->
          "goes on answering every query. `optimize %s` rewrites it from its stored cuboids."
              .formatted(cube);
      case NEEDS_KEPT_ROWS ->
          "goes on answering, from its kept rows where it must. `optimize %s` cubes those again, without Hive."
              .formatted(cube);
      case NEEDS_SOURCE ->
          "goes on answering from what it holds. Queries that need more of it are refused until `optimize %s` has rebuilt it from Hive."
              .formatted(cube);
    };
  }

  private static Optional<String> retentionNote(DeclaredCube cube, DeclaredCube next, Cube state) {
    long range = next.upkeep().retentionRange();
    List<Segment> lost = new ArrayList<>(state.readySegments());
    lost.removeAll(state.retain(range, 0).readySegments());
    return range == cube.upkeep().retentionRange() || lost.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "With a retention_range of %s, the cube '%s' loses %s when its next segment is ready."
                .formatted(
                    Upkeep.describe(range),
                    state.name(),
                    Extent.list(lost.stream().map(Segment::extent).toList())));
  }
}
