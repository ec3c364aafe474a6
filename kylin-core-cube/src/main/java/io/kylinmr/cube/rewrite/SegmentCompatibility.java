package io.kylinmr.cube.rewrite;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.SharedContent;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Whether a ready segment matches a definition, or what it would take to match it. */
public enum SegmentCompatibility {
  UP_TO_DATE,
  /** Its stored cuboids hold all that the definition needs. */
  REWRITABLE,
  /** It must be cubed again, and the rows that it keeps have all that is needed. */
  NEEDS_KEPT_ROWS,
  NEEDS_SOURCE;

  public static SegmentCompatibility of(
      Segment segment, CubeDefinition stored, CubeDefinition wanted) {
    if (ContentChanges.between(stored, wanted).isEmpty()) {
      return UP_TO_DATE;
    }
    if (holdsAll(segment, stored, wanted)) {
      return REWRITABLE;
    }
    return hasSameRows(segment, stored, wanted)
            && RowOrigins.of(stored, wanted, wanted.flatColumns()).isPresent()
        ? NEEDS_KEPT_ROWS
        : NEEDS_SOURCE;
  }

  /**
   * The definition that a merge of these segments gets: the wanted one if they all hold enough for
   * it, and otherwise their own, if that loses nothing that any of them has.
   */
  public static Optional<CubeDefinition> forMerging(
      List<Segment> inputs, SegmentDefinitions stored, CubeDefinition wanted) {
    Predicate<CubeDefinition> allHold =
        target -> inputs.stream().allMatch(input -> holdsAll(input, stored.of(input), target));
    if (allHold.test(wanted)) {
      return Optional.of(wanted);
    }
    return inputs.stream().map(stored::of).distinct().allMatch(allHold)
        ? Optional.of(inTodaysForm(stored.of(inputs.get(inputs.size() - 1))))
        : Optional.empty();
  }

  /** Nothing makes RAW cells any more, so their rows become kept ones. */
  private static CubeDefinition inTodaysForm(CubeDefinition stored) {
    return stored.keptRows() != null || stored.rowColumns().isEmpty()
        ? stored
        : stored.keeping(KeptRows.of(stored, List.of(), List.of()));
  }

  /** A join that the segment has, that {@code model} lacks, and without which it had other rows. */
  public static Optional<Join> distortingJoin(Segment segment, CubeDefinition stored, Model model) {
    Segment.Contents contents = requireNonNull(segment.contents());
    return stored.model().joins().stream()
        .filter(join -> model.join(join.alias()).filter(kept -> kept.joinsAs(join)).isEmpty())
        .filter(
            join ->
                contents.droppedByJoin().getOrDefault(join.alias(), 0L) > 0
                    || (join.kind() == Join.Kind.FACT && contents.addedByJoins() > 0))
        .findFirst();
  }

  /** Whether a build of {@code wanted} would have joined the same rows, to the same lookups. */
  private static boolean hasSameRows(
      Segment segment, CubeDefinition stored, CubeDefinition wanted) {
    return ContentChanges.ofRows(stored, wanted).isEmpty()
        && distortingJoin(segment, stored, wanted.model()).isEmpty()
        && SharedContent.of(wanted, List.of(stored)).model().joins().size()
            == wanted.model().joins().size()
        && wanted.derived().stream().allMatch(derived -> stored.model().holds(derived.column()));
  }

  private static boolean holdsAll(Segment segment, CubeDefinition stored, CubeDefinition wanted) {
    if (!hasSameRows(segment, stored, wanted)) {
      return false;
    }
    CubeDefinition held = SharedContent.of(wanted, List.of(stored));

    return held.rowKeyColumns().containsAll(wanted.rowKeyColumns())
        && held.rowColumns().containsAll(wanted.rowColumns())
        && wanted.measures().stream()
            .filter(measure -> measure.kind() != Measure.Kind.RAW)
            .allMatch(measure -> held.measures().stream().anyMatch(measure::holdsTheSameAs))
        && wanted.keyColumns().stream().allMatch(key -> valuesOf(key, stored).isPresent());
  }

  /** The stored key column that gives a wanted one's values: a dictionary, or of the same form. */
  static OptionalInt valuesOf(KeyColumn wanted, CubeDefinition stored) {
    List<KeyColumn> keys = stored.keyColumns();
    List<ColumnDomain.Form> usable =
        List.of(ColumnDomain.Form.DICTIONARY, ColumnDomain.Form.of(wanted));
    return IntStream.range(0, keys.size())
        .filter(
            i ->
                keys.get(i).column().isNamedAs(wanted.column())
                    && usable.contains(ColumnDomain.Form.of(keys.get(i))))
        .findFirst();
  }
}
