package io.kylinmr.catalog;

import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Explains how changed definitions affect ready segments, and refuses to make their rows wrong. */
record SegmentGuard(CubeRepository cubes, SegmentDefinitions stored) {

  /** Returns the notes about the cubes whose segments the change concerns. */
  List<String> check(Projects before, List<Project> changed) throws IOException {
    List<SegmentEffect> effects = effects(before, changed);
    List<String> refusals =
        effects.stream().filter(SegmentEffect::refuses).map(SegmentEffect::text).toList();
    if (!refusals.isEmpty()) {
      throw new ConflictException(
          String.join("\n", refusals) + "\nNothing was saved. " + SegmentEffect.WAY_OUT);
    }
    return effects.stream().map(SegmentEffect::text).toList();
  }

  List<SegmentEffect> effects(Projects before, List<Project> changed) throws IOException {
    List<SegmentEffect> effects = new ArrayList<>();
    for (Project project : changed) {
      for (Project old : before.find(project.name()).stream().toList()) {
        for (DeclaredCube cube : old.cubes().values()) {
          effects.addAll(effectsOn(cube, old, project));
        }
      }
    }
    return effects;
  }

  private List<SegmentEffect> effectsOn(DeclaredCube cube, Project old, Project project)
      throws IOException {
    String name = cube.definition().name();
    DeclaredCube next = project.cubes().get(name);
    if (next == null) {
      String change = "its name: a cube instance now gives its cube_desc another one";
      return cubes.get(name).readySegments().isEmpty()
          ? List.of()
          : List.of(refusal(name, null, List.of(change)));
    }
    ChangeNote note = new ChangeNote(cube.definition(), next.definition());
    Optional<String> unpublished = note.aboutPublishing(old.published(), project.published());
    // Its state is not read without need, so that its damage blocks no other cube's change.
    if (isSameToSegments(cube, next) && unpublished.isEmpty()) {
      return List.of();
    }
    Cube state = cubes.get(name);
    if (state.readySegments().isEmpty()) {
      return List.of();
    }
    String field = changedField(cube.definition().model(), next.definition().model(), project);
    List<String> invalidating = rowChanges(cube, next, state);
    if (!invalidating.isEmpty()) {
      return List.of(refusal(name, field, invalidating));
    }
    return Stream.of(
            note.about(state.readySegments(), stored::of)
                .map(text -> new SegmentEffect(field, text, false)),
            unpublished.map(text -> new SegmentEffect(null, text, false)),
            retentionNote(cube, next, state)
                .map(text -> new SegmentEffect("retention_range", text, false)))
        .flatMap(Optional::stream)
        .toList();
  }

  private static SegmentEffect refusal(String cube, @Nullable String field, List<String> changes) {
    String text =
        "The cube '%s' has ready segments, and none would have the right rows after this change:\n  %s"
            .formatted(cube, String.join("\n  ", changes));
    return new SegmentEffect(field, text, true);
  }

  /** The first of the model's fields that chooses other rows than it did. */
  private static @Nullable String changedField(Model old, Model model, Project project) {
    if (!old.fact().name().equals(model.fact().name())) {
      return "fact_table";
    } else if (!old.filter().equals(model.filter())
        && !Filter.meaningOf(old).equals(Filter.meaningOf(model))) {
      return "filter_condition";
    } else if (!Objects.equals(old.partitioning(), model.partitioning())) {
      return "partition_desc";
    }
    List<Node> written =
        ParsedDocument.stored(project.document(DefinitionKind.MODEL_DESC, model.name()))
            .root()
            .get("lookups")
            .list();
    for (int i = 0; i < written.size(); i++) {
      Node lookup = written.get(i);
      String alias = lookup.get("alias").text().or(lookup.get("table")::text).orElse("");
      if (model
          .join(alias.substring(alias.indexOf('.') + 1).toUpperCase(Locale.ROOT))
          .filter(join -> old.join(join.alias()).filter(join::joinsAs).isEmpty())
          .isPresent()) {
        return "lookups[" + i + "]";
      }
    }
    return null;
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

  private static Optional<String> retentionNote(DeclaredCube cube, DeclaredCube next, Cube state) {
    long range = next.upkeep().retentionRange();
    List<Segment> lost = new ArrayList<>(state.readySegments());
    lost.removeAll(state.retain(range, 0).readySegments());
    return range == cube.upkeep().retentionRange() || lost.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "With a retention of %s, the cube '%s' loses %s when its next segment is ready."
                .formatted(
                    Upkeep.describe(range),
                    state.name(),
                    Extent.list(lost.stream().map(Segment::extent).toList())));
  }
}
