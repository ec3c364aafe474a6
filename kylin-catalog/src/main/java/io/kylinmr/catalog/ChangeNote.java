package io.kylinmr.catalog;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DerivedColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.SharedContent;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says what a built cube's new definition changes, and which queries it will refuse, and when. */
record ChangeNote(CubeDefinition before, CubeDefinition after) {
  /** Empty if the segments would be built as they were. */
  Optional<String> about(List<Segment> ready, Function<Segment, CubeDefinition> stored) {
    List<String> changes = ContentChanges.between(before, after);
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    Map<String, List<Extent>> fates = new LinkedHashMap<>();
    for (Segment segment : ready) {
      fates
          .computeIfAbsent(fateOf(segment, stored.apply(segment)), same -> new ArrayList<>())
          .add(segment.extent());
    }
    List<String> lines = new ArrayList<>(List.of("The cube '%s' changes:".formatted(after.name())));
    changes.forEach(change -> lines.add("  " + change));
    fates.forEach(
        (fate, some) ->
            lines.add(
                "%s (%d %s) %s"
                    .formatted(
                        Extent.list(some),
                        some.size(),
                        some.size() == 1 ? "segment" : "segments",
                        fate)));
    sentence(
            "Queries that need %s are refused once they read a segment that was built or optimized after this change.",
            Stream.concat(lostDimensions(), lostMeasures()))
        .ifPresent(lines::add);
    sentence(
            "Queries that need the single rows of %s are refused at once.",
            before.rowColumns().stream().filter(it -> remains(it) && !hasInRows(it)))
        .ifPresent(lines::add);
    return Optional.of(String.join("\n", lines));
  }

  /** A model that lists its columns publishes the others only while a cube uses them. */
  Optional<String> aboutPublishing(VisibleTables was, VisibleTables is) {
    return sentence(
        "Only the cube '"
            + after.name()
            + "' publishes %s, so users who are not admins lose that at once.",
        Stream.concat(before.flatColumns().stream(), dimensions())
            .filter(column -> shows(was, column) && !shows(is, column)));
  }

  private boolean shows(VisibleTables visible, ColumnRef column) {
    return !column.isComputed()
        && visible
            .table(before.model().table(column.alias()).name())
            .flatMap(table -> table.column(column.name()))
            .isPresent();
  }

  /** It decides as a query's plan does. */
  private String fateOf(Segment segment, CubeDefinition stored) {
    String optimize = "`optimize " + after.name() + "`";
    String until = " until " + optimize + " has rebuilt it from its source.";
    if (!ContentChanges.ofRows(stored, after).isEmpty()) {
      return "holds other rows, so every query that reads it is refused" + until;
    }
    Model shared = SharedContent.of(after, List.of(stored)).model();
    Optional<Join> distorting = SegmentCompatibility.distortingJoin(segment, stored, shared);
    if (distorting.isPresent()) {
      return "has the rows that the earlier join to %s left, so every query that reads it is refused%s"
          .formatted(distorting.get().alias(), until);
    }
    return switch (SegmentCompatibility.of(segment, stored, after)) {
      case UP_TO_DATE -> "has this definition already.";
      case REWRITABLE -> "goes on answering. " + optimize + " rewrites it from its stored cuboids.";
      case NEEDS_KEPT_ROWS ->
          "goes on answering, from its kept rows where it must. %s cubes those again, without its source."
              .formatted(optimize);
      case NEEDS_SOURCE ->
          "goes on answering from what it holds. Queries that %sneed more of it are refused%s"
              .formatted(
                  sentence(
                          "join %s or ",
                          after.model().aliases().stream()
                              .filter(alias -> !shared.aliases().contains(alias)))
                      .orElse(""),
                  until);
    };
  }

  private Stream<ColumnRef> dimensions() {
    return Stream.concat(
        before.rowKeyColumns().stream(), before.derived().stream().map(DerivedColumn::column));
  }

  private Stream<ColumnRef> lostDimensions() {
    return dimensions().filter(it -> remains(it) && !hasInCells(it) && !hasInRows(it));
  }

  private Stream<String> lostMeasures() {
    return before.measures().stream()
        .filter(old -> old.kind() != Measure.Kind.RAW)
        .filter(old -> old.columns().stream().allMatch(this::remains))
        .filter(old -> after.measures().stream().noneMatch(old::holdsTheSameAs))
        .filter(old -> !ColumnRef.inputsOf(old.columns()).stream().allMatch(this::hasInRows))
        .map(
            old ->
                old.columns().stream()
                    .map(Object::toString)
                    .collect(joining(", ", old.kind() + "(", ")")));
  }

  /** The columns of a table that has left, or has a new alias, are covered by its join. */
  private boolean remains(ColumnRef column) {
    return after.model().currentColumn(column).isPresent();
  }

  private boolean hasInCells(ColumnRef column) {
    return isAmong(column, after.rowKeyColumns());
  }

  private boolean hasInRows(ColumnRef column) {
    return isAmong(column, after.rowColumns());
  }

  /** A lookup's columns follow from its key. */
  private boolean isAmong(ColumnRef column, List<ColumnRef> held) {
    return held.stream().anyMatch(column::isNamedAs)
        || (column.isComputed() && column.inputs().stream().allMatch(it -> isAmong(it, held)))
        || after
            .model()
            .join(column.alias())
            .filter(join -> join.kind() == Join.Kind.LOOKUP && !column.isComputed())
            .filter(
                join ->
                    held.containsAll(join.primaryKey())
                        || join.foreignKey().stream().allMatch(key -> isAmong(key, held)))
            .isPresent();
  }

  private static Optional<String> sentence(String form, Stream<?> subjects) {
    return Optional.of(subjects.map(Object::toString).distinct().collect(joining(" or ")))
        .filter(list -> !list.isEmpty())
        .map(form::formatted);
  }
}
