package io.kylinmr.cube.testing;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A one-table cube and its rows, whose values follow the fact table's columns. */
public record TestCube(CubeDefinition definition, List<List<Object>> rows) {
  public static ColumnRef column(String name, String type) {
    return new ColumnRef("F", name, DataType.parse(type));
  }

  public static KeyColumn key(ColumnRef column, Encoding.Kind kind, int length) {
    return new KeyColumn(column, new Encoding(kind, length));
  }

  public static KeyColumn key(ColumnRef column) {
    return new KeyColumn(column, Encoding.DICT);
  }

  public static Measure measure(Measure.Kind kind, ColumnRef column) {
    return new Measure(kind + "_" + column.name(), kind, List.of(column), null, List.of(), 0);
  }

  /** Every cuboid of these dimensions, with a count of rows before these measures. */
  public static CubeDefinition define(
      List<KeyColumn> rowKey, ColumnRef shardBy, List<Measure> declared) {
    List<Measure> measures = new ArrayList<>(declared);
    measures.add(0, new Measure("ROWS", Measure.Kind.COUNT, List.of(), 1L, List.of(), 0));
    // Two columns of one family, out of order, and a second family.
    List<MeasureGroup> groups =
        IntStream.range(0, Math.min(3, measures.size()))
            .mapToObj(
                group ->
                    new MeasureGroup(
                        group < 2 ? "F1" : "F2",
                        group == 0 ? "M" : "A",
                        IntStream.range(0, measures.size())
                            .filter(measure -> measure % 3 == group)
                            .boxed()
                            .toList()))
            .toList();
    NavigableMap<Long, Long> parents = new TreeMap<>();
    LongStream.range(1, (1L << rowKey.size()) - 1).forEach(id -> parents.put(id, id | (id + 1)));
    Function<List<Column>, CubeDefinition> over =
        columns ->
            new CubeDefinition(
                "test",
                new Model(
                    "test",
                    "F",
                    new Table(TableName.parse("TEST.F"), columns, false),
                    List.of(),
                    "",
                    false,
                    null),
                rowKey,
                shardBy,
                List.of(),
                measures,
                groups,
                new CuboidTree(rowKey.size(), parents),
                List.of());
    return over.apply(
        over.apply(List.of()).flatColumns().stream()
            .map(column -> new Column(column.name(), column.type()))
            .toList());
  }

  /** Rows given as their values end to end. */
  public static TestCube of(CubeDefinition definition, Object... values) {
    return new TestCube(
        definition, Lists.partition(Arrays.asList(values), definition.flatColumns().size()));
  }

  /** The same cube, keeping all its columns. */
  public TestCube keepingRows() {
    return new TestCube(
        definition.keeping(KeptRows.of(definition, definition.flatColumns(), List.of())), rows);
  }

  /** What {@link StoredCells#rows} must be, if it keeps all its columns. */
  public Multiset<Map<String, Object>> rowsByName() {
    List<ColumnRef> columns = definition.flatColumns();
    return HashMultiset.create(Lists.transform(rows, row -> StoredCells.byName(columns, row::get)));
  }

  /** One of {@code splits} shares of the rows, in batches that are made when they are read. */
  public List<RowBatch> batches(int split, int splits, int rowsPerBatch) {
    return Lists.transform(
        Lists.partition(
            rows.subList(
                (int) ((long) rows.size() * split / splits),
                (int) (rows.size() * (split + 1L) / splits)),
            rowsPerBatch),
        some -> {
          RowBatch batch =
              new RowBatch(definition.flatColumns().stream().map(ColumnRef::type).toList());
          some.forEach(batch::add);
          return batch;
        });
  }
}
