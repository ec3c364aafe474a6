package io.kylinmr.cube.definition;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Iterables;
import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.metadata.filter.HiveDifference;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides what a segment holds. Each segment stores the one it was built with.
 *
 * @param rowKey the dimensions; the first is the highest bit of a cuboid id
 * @param shardBy the row-key column that chooses a cell's shard, if one does
 * @param measures exactly one of them counts rows
 * @param measureGroups every measure is in exactly one
 * @param nullStrings source texts that are read as NULL
 * @param queryRules true if Hive would evaluate the filter differently from a query, and the
 *     query's rules were used. Release 0.1.0 always used Hive's
 * @param keptRows null if it keeps none. Up to release 0.2.0, RAW measures kept theirs in cells
 */
public record CubeDefinition(
    String name,
    Model model,
    List<KeyColumn> rowKey,
    @Nullable ColumnRef shardBy,
    List<DerivedColumn> derived,
    List<Measure> measures,
    List<MeasureGroup> measureGroups,
    CuboidTree cuboids,
    List<String> nullStrings,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean queryRules,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable KeptRows keptRows) {

  public CubeDefinition(
      String name,
      Model model,
      List<KeyColumn> rowKey,
      @Nullable ColumnRef shardBy,
      List<DerivedColumn> derived,
      List<Measure> measures,
      List<MeasureGroup> measureGroups,
      CuboidTree cuboids,
      List<String> nullStrings) {
    this(
        name,
        model,
        rowKey,
        shardBy,
        derived,
        measures,
        measureGroups,
        cuboids,
        nullStrings,
        !HiveDifference.in(model, nullStrings).isEmpty(),
        null);
  }

  /** Whether Hive's rules evaluated the filter, so that a query might select other rows. */
  public boolean hasHivesMeaning() {
    return !queryRules && !HiveDifference.in(model, nullStrings).isEmpty();
  }

  /** The same cube under another name. */
  public CubeDefinition named(String other) {
    return new CubeDefinition(
        other,
        model,
        rowKey,
        shardBy,
        derived,
        measures,
        measureGroups,
        cuboids,
        nullStrings,
        queryRules,
        keptRows);
  }

  public CubeDefinition over(Model other) {
    return new CubeDefinition(
        name,
        other,
        rowKey,
        shardBy,
        derived,
        measures,
        measureGroups,
        cuboids,
        nullStrings,
        queryRules,
        keptRows);
  }

  public CubeDefinition keeping(@Nullable KeptRows rows) {
    return new CubeDefinition(
        name,
        model,
        rowKey,
        shardBy,
        derived,
        measures,
        measureGroups,
        cuboids,
        nullStrings,
        queryRules,
        rows);
  }

  /** The columns whose values are in its cells: the row key's, then the measures'. */
  public List<ColumnRef> valueColumns() {
    Set<ColumnRef> columns = new LinkedHashSet<>(rowKeyColumns());
    for (Measure measure : measures) {
      columns.addAll(measure.columns());
      columns.addAll(measure.groupByColumns());
    }
    return List.copyOf(columns);
  }

  /** The columns that are stored for each row; none if it keeps no rows. */
  public List<ColumnRef> rowColumns() {
    if (keptRows != null) {
      return keptRows.columns();
    }
    List<ColumnRef> raw = rawColumns();
    return raw.isEmpty()
        ? raw
        : Stream.concat(rowKeyColumns().stream(), raw.stream()).distinct().toList();
  }

  /** The columns of RAW measures and, if there are any, the extended ones, which go with them. */
  public List<ColumnRef> rawColumns() {
    List<ColumnRef> raw = lastColumnsOf(Measure.Kind.RAW).toList();
    return raw.isEmpty()
        ? raw
        : Stream.concat(raw.stream(), lastColumnsOf(Measure.Kind.EXTENDED_COLUMN)).toList();
  }

  private Stream<ColumnRef> lastColumnsOf(Measure.Kind kind) {
    return measures.stream()
        .filter(measure -> measure.kind() == kind)
        .map(measure -> Iterables.getLast(measure.columns()));
  }

  public List<ColumnRef> rowKeyColumns() {
    return rowKey.stream().map(KeyColumn::column).toList();
  }

  /** A cuboid's columns, in row-key order. */
  public List<ColumnRef> columnsOf(long cuboid) {
    return Arrays.stream(cuboids.columnsOf(cuboid)).mapToObj(i -> rowKey.get(i).column()).toList();
  }

  /** The id of the cuboid of these columns, which must all be in the row key. */
  public long cuboidOf(Collection<ColumnRef> columns) {
    return columns.stream().mapToLong(this::bitOf).reduce(0, (one, other) -> one | other);
  }

  /** The place in the row key of a column of any version of the cube, or -1. */
  public int positionOf(ColumnRef column) {
    return Iterables.indexOf(rowKey, key -> key.column().isNamedAs(column));
  }

  /** That column's bit in a cuboid id. It must be in the row key. */
  public long bitOf(ColumnRef column) {
    return 1L << (rowKey.size() - 1 - Objects.checkIndex(positionOf(column), rowKey.size()));
  }

  /** The place of a measure of any version of the cube, which this one must have. */
  public int indexOf(Measure measure) {
    return Objects.checkIndex(
        Iterables.indexOf(measures, measure::holdsTheSameAs), measures.size());
  }

  /**
   * The columns that a build reads, each once: the row key's, the measures', and a key of each left
   * join, whose NULLs show whether that join always matched; then the others that it keeps.
   */
  public List<ColumnRef> flatColumns() {
    Set<ColumnRef> columns = new LinkedHashSet<>(valueColumns());
    model.joins().stream()
        .filter(join -> join.type() == Join.Type.LEFT)
        .forEach(join -> columns.add(join.primaryKey().get(0)));
    columns.addAll(rowColumns());
    return List.copyOf(columns);
  }

  /** What the source gives: the flat columns, with its inputs in place of each that is computed. */
  public List<ColumnRef> sourceColumns() {
    return ColumnRef.inputsOf(flatColumns());
  }

  /**
   * The columns that become ids: the row key, then other TOP_N grouping columns, then those that
   * are counted exactly. These need the encoding dict, so one that has another comes a second time.
   */
  public List<KeyColumn> keyColumns() {
    Map<ColumnRef, KeyColumn> keys = new LinkedHashMap<>();
    Stream.concat(rowKey.stream(), measures.stream().flatMap(measure -> measure.groupBy().stream()))
        .forEach(key -> keys.putIfAbsent(key.column(), key));
    Stream<KeyColumn> counted =
        measures.stream()
            .filter(measure -> measure.kind() == Measure.Kind.EXACT_COUNT_DISTINCT)
            .map(measure -> new KeyColumn(measure.columns().get(0), Encoding.DICT));
    return Stream.concat(keys.values().stream(), counted).distinct().toList();
  }

  /** No cuboid keeps a RAW measure, and only those with its host an EXTENDED_COLUMN. */
  public boolean keeps(long cuboid, Measure measure) {
    return switch (measure.kind()) {
      case RAW -> false;
      case EXTENDED_COLUMN -> columnsOf(cuboid).contains(measure.columns().get(0));
      default -> true;
    };
  }
}
