package io.kylinmr.cube.block;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.cube.cell.OmittedColumn;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.cube.measure.MeasureTypes;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The shape of one segment's cells: every cuboid's key, and the measures. Safe for many threads.
 */
public final class CellSchema {
  private final CubeDefinition definition;
  private final Map<ColumnRef, KeySchema.Part> parts = new HashMap<>();
  private final List<ColumnCodec> codecs;
  private final List<MeasureType> measures;
  private final int rowCounter;
  private final Map<Long, KeySchema> keys = new ConcurrentHashMap<>();

  /** {@code codecs} has one for each of the definition's key columns. */
  public CellSchema(CubeDefinition definition, List<ColumnCodec> codecs) {
    this.definition = definition;
    this.codecs = codecs;
    List<ColumnRef> flat = definition.flatColumns();
    List<KeyColumn> keyColumns = definition.keyColumns();
    for (int i = 0; i < keyColumns.size(); i++) {
      ColumnRef column = keyColumns.get(i).column();
      parts.putIfAbsent(column, new KeySchema.Part(column, flat.indexOf(column), codecs.get(i)));
    }
    Function<ColumnRef, DictionaryCodec> dictionaries =
        column ->
            (DictionaryCodec) codecs.get(keyColumns.indexOf(new KeyColumn(column, Encoding.DICT)));
    measures =
        definition.measures().stream()
            .map(
                measure ->
                    MeasureTypes.of(measure, flat, keyOf(measure.groupByColumns()), dictionaries))
            .toList();
    rowCounter =
        IntStream.range(0, measures.size())
            .filter(m -> definition.measures().get(m).countsRows())
            .findFirst()
            .orElseThrow();
  }

  private KeySchema keyOf(List<ColumnRef> columns) {
    return new KeySchema(
        columns.stream().map(column -> requireNonNull(parts.get(column))).toList());
  }

  public CubeDefinition definition() {
    return definition;
  }

  public List<MeasureType> measures() {
    return measures;
  }

  /** One for each of the definition's key columns. */
  public List<ColumnCodec> codecs() {
    return codecs;
  }

  public ColumnCodec codec(ColumnRef keyColumn) {
    return requireNonNull(parts.get(keyColumn)).codec();
  }

  public KeySchema key(long cuboid) {
    return keys.computeIfAbsent(cuboid, id -> keyOf(definition.columnsOf(id)));
  }

  /** Makes one base-cuboid cell for each row, without grouping them. */
  public Cells fromRows(RowBatch rows) {
    return new Cells(
        key(definition.cuboids().base()).encode(rows),
        measures.stream().map(measure -> measure.fromRows(rows)).toList());
  }

  /** The cells of {@code child}, in order, from those of a cuboid that has all its columns. */
  public Cells rollUp(Cells cells, long parent, long child) {
    List<MeasureColumn> kept =
        IntStream.range(0, measures.size())
            .mapToObj(
                m ->
                    definition.keeps(child, definition.measures().get(m))
                        ? cells.measure(m)
                        : new OmittedColumn())
            .toList();
    return key(parent).project(new Cells(cells.keys(), kept), key(child)).aggregate();
  }

  /** The number of source rows that some cells stand for. */
  public long countRows(Cells cells, int from, int to) {
    return MeasureTypes.countRows(cells.measure(rowCounter), from, to);
  }
}
