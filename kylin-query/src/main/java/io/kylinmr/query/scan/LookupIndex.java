package io.kylinmr.query.scan;

import io.kylinmr.dict.Snapshot;
import io.kylinmr.dict.SnapshotIndex;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.JoinKeys;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.query.runtime.TextKeys;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Finds a snapshot's rows by a join's key, as Hive compared the two sides. For many threads. */
final class LookupIndex {
  private static final DataType TEXT = DataType.parse("string");

  private final Join join;

  /** The parts of the key whose sides differ in type. They are indexed as text, in one spelling. */
  private final BitSet spelled = new BitSet();

  private final List<DataType> types = new ArrayList<>();
  private final SnapshotIndex index;

  LookupIndex(Snapshot snapshot, Join join) {
    this.join = join;
    List<String> names = join.primaryKey().stream().map(ColumnRef::name).toList();
    List<Column> parts = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      DataType declared = join.primaryKey().get(i).type();
      DataType stored = snapshot.table().column(names.get(i)).orElseThrow().type();
      spelled.set(
          i,
          !ColumnSource.boxedAlike(declared, join.foreignKey().get(i).type())
              || !(ColumnSource.boxedAlike(declared, stored) || declared.subsumes(stored)));
      types.add(spelled.get(i) ? TEXT : declared);
      parts.add(new Column(Integer.toString(i), types.get(i)));
    }
    if (spelled.isEmpty()) {
      index = new SnapshotIndex(snapshot, names);
      return;
    }
    Snapshot keys = new Snapshot(new Table(snapshot.table().name(), parts, false));
    snapshot.forEachBatch(
        names,
        (key, start, count) -> {
          RowBatch batch = RowBatch.of(indexed(key, count));
          batch.setSize(count);
          keys.add(batch);
        });
    index = new SnapshotIndex(keys, parts.stream().map(Column::name).toList());
  }

  long memoryBytes() {
    return index.memoryBytes();
  }

  /** Fills {@code found} with the row of each key, or -1. The key may be of either side. */
  void find(List<ColumnVector> key, int rows, int[] found) {
    index.find(indexed(key, rows), rows, found);
  }

  /** The same for one boxed key at a time, on one thread. */
  ToIntFunction<List<@Nullable Object>> finder() {
    List<ColumnVector> probe = types.stream().map(type -> new ColumnVector(type, 1)).toList();
    int[] found = new int[1];
    return key -> {
      for (int i = 0; i < probe.size(); i++) {
        probe.get(i).set(0, spelled.get(i) ? spelling(key.get(i), i) : key.get(i));
      }
      index.find(probe, 1, found);
      return found[0];
    };
  }

  private List<ColumnVector> indexed(List<ColumnVector> key, int rows) {
    List<ColumnVector> parts = new ArrayList<>(key);
    for (int i = spelled.nextSetBit(0); i >= 0; i = spelled.nextSetBit(i + 1)) {
      parts.set(i, new ColumnVector(TEXT, rows));
      for (int row = 0; row < rows; row++) {
        parts.get(i).set(row, spelling(key.get(i).get(row), i));
      }
    }
    return parts;
  }

  /** For the pairs of types that {@link JoinKeys} allows. Null if the value matches nothing. */
  private @Nullable String spelling(@Nullable Object value, int part) {
    DataType left = join.primaryKey().get(part).type();
    DataType right = join.foreignKey().get(part).type();
    if (value == null) {
      return null;
    } else if (ColumnSource.boxedAlike(left, right) || value instanceof LocalDateTime) {
      return value.toString();
    } else if (value instanceof LocalDate day) {
      return day.atStartOfDay().toString();
    }
    String text = value.toString().strip();
    if (!left.isNumeric() && !right.isNumeric()) {
      return spelling(TextKeys.dayOf(text), part);
    }
    try {
      return new BigDecimal(text).stripTrailingZeros().toString();
    } catch (NumberFormatException matchesNothing) {
      return null;
    }
  }
}
