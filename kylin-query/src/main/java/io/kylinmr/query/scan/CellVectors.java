package io.kylinmr.query.scan;

import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.columnar.Groups;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.columnar.Vector;
import io.kylinmr.query.columnar.Vectors;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns some cells of one segment into a scan's columns, without decoding them. For one thread. */
final class CellVectors {
  private final OpenSegment segment;
  private final long cuboid;
  private final KeySchema key;
  private final List<Measure> measures;
  private final Run run;

  /** The cells have the key of {@code cuboid}, and these measures. */
  CellVectors(OpenSegment segment, long cuboid, List<Measure> measures, Run run) {
    this.segment = segment;
    this.cuboid = cuboid;
    this.measures = measures;
    this.run = run;
    key = segment.schema().key(cuboid);
  }

  /** The cells that pass a condition, which is tested once for each value of its column. */
  Cells filter(Cells cells, CubeScan.Condition condition) {
    CellReader reader = new CellReader(segment, cuboid, measures);
    BooleanSupplier test = reader.test(condition, run.expressions());
    return cells.select(
        groupsOf(cells, Stream.of(condition.host()))
            .rowsWhere(
                cell -> {
                  reader.moveTo(cells, cell);
                  return test.getAsBoolean();
                }));
  }

  Vector of(Cells cells, CubeScan.Field field) {
    run.budget().check();
    ColumnSource source = field.source();
    if (source instanceof ColumnSource.Stored stored) {
      Measure own =
          segment.definition().measures().get(segment.definition().indexOf(stored.measure()));
      DataType type =
          own.kind() == Measure.Kind.COUNT ? DataType.BIGINT : own.columns().get(0).type();
      return Vectors.of(
          cells.measure(measures.indexOf(stored.measure())), cells.size(), type, field.type());
    } else if (source.measures().findAny().isPresent()) {
      CellReader reader = new CellReader(segment, cuboid, measures);
      Supplier<@Nullable Object> value = reader.valueOf(source);
      return Vectors.boxing(
          cell -> {
            reader.moveTo(cells, cell);
            return value.get();
          },
          cells.size(),
          field.type());
    } else if (source instanceof ColumnSource.Key column) {
      ColumnCodec codec = codecOf(column);
      if (!codec.column().type().isText()) {
        return Vectors.of(values(cells, source), cells.size(), field.type());
      } else if (codec instanceof DictionaryCodec texts
          && texts.dictionary().get().sortsAsUtf16()) {
        long[] ids = key.layout().unpack(cells.keys(), key.fieldsOf(List.of(codec.column()))[0]);
        return Vectors.of(ids, codec.domain().firstId(), texts.dictionary().get());
      }
    }
    Groups groups = groupsOf(cells, source.hosts());
    Cells distinct = new Cells(cells.keys(), List.of()).select(groups.members());
    return groups.spread(Vectors.of(values(distinct, source), distinct.size(), field.type()));
  }

  private Groups groupsOf(Cells cells, Stream<ColumnRef> columns) {
    KeySchema wanted = segment.schema().key(segment.maskOf(columns));
    return Groups.of(key.project(cells, wanted).keys(), run.budget()::countRow);
  }

  private ColumnCodec codecOf(ColumnSource.Key column) {
    return segment.heldCodec(segment.columnAt(segment.positionOf(column.column())));
  }

  /** Of a row-key column, or of a lookup by those. */
  private ColumnVector values(Cells cells, ColumnSource source) {
    if (source instanceof ColumnSource.Lookup lookup) {
      List<ColumnVector> key = lookup.key().stream().map(part -> values(cells, part)).toList();
      return lookup.table().values(lookup.join(), lookup.column(), key, cells.size());
    }
    ColumnCodec codec = codecOf((ColumnSource.Key) source);
    ColumnVector values = new ColumnVector(codec.column().type(), cells.size());
    int[] fields = key.fieldsOf(List.of(codec.column()));
    long[] id = new long[fields.length];
    for (int cell = 0; cell < cells.size(); cell++) {
      for (int i = 0; i < fields.length; i++) {
        id[i] = key.layout().field(cells.keys(), fields[i], cell);
      }
      codec.decode(id, values, cell);
    }
    return values;
  }
}
