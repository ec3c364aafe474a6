package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;

import com.google.common.base.Throwables;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.RangeFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.jspecify.annotations.Nullable;

/** Turns batches of a table into batches of a view on it, for one thread. */
final class ViewRows {
  private final ViewScan scan;
  private final List<HiveExpression> conditions = new ArrayList<>();
  private final List<Source> sources = new ArrayList<>();
  private final RowBatch out;
  private final @Nullable IntPredicate inRange;
  private final int[] kept = new int[RowBatch.CAPACITY];

  /** Fills a column of the view in the first {@code count} of the kept rows, and perhaps others. */
  private interface Source {
    void fill(RowBatch in, int count, ColumnVector out) throws HiveException;
  }

  /**
   * @param names the table's columns that the batches have. Conditions on any other are left out
   */
  ViewRows(ViewScan scan, List<String> names) throws NeedsHiveException {
    this.scan = scan;
    ViewExpressions view = new ViewExpressions(scan.texts(), scan.table());
    List<String> types =
        names.stream()
            .flatMap(name -> scan.table().stream().filter(field -> field.name().equals(name)))
            .map(HiveTable.Field::type)
            .toList();
    try {
      for (ExprNodeDesc condition : view.conditions()) {
        if (names.containsAll(ViewExpressions.inputsOf(condition))) {
          conditions.add(new HiveExpression(condition, names, types));
        }
      }
      for (ViewScan.Output output : scan.outputs()) {
        ExprNodeDesc value = view.column(output.name());
        unless(
            value.getTypeString().equals(output.hiveType()),
            "has %s as %s, but gives a %s",
            output.name(),
            output.hiveType(),
            value.getTypeString());
        sources.add(
            value instanceof ExprNodeColumnDesc
                ? passed(names.indexOf(ViewExpressions.inputsOf(value).get(0)))
                : computed(new HiveExpression(value, names, types)));
      }
    } catch (HiveException e) {
      throw new NeedsHiveException("has an error: " + e.getMessage());
    }
    out = new RowBatch(scan.outputs().stream().map(ViewScan.Output::type).toList());
    RangeFilter range = scan.range();
    inRange = range == null ? null : range.over(out.column(scan.names().indexOf(range.column())));
  }

  /** A copy, since two columns of the view may be one of the table, with other null strings. */
  private static Source passed(int column) {
    return (in, count, out) -> {
      ColumnVector from = in.column(column);
      int rows = in.size();
      System.arraycopy(from.nulls(), 0, out.nulls(), 0, rows);
      System.arraycopy(from.low(), 0, out.low(), 0, Math.min(rows, from.low().length));
      System.arraycopy(from.high(), 0, out.high(), 0, Math.min(rows, from.high().length));
      int texts = Math.min(rows, from.bytes().length);
      System.arraycopy(from.bytes(), 0, out.bytes(), 0, texts);
      System.arraycopy(from.start(), 0, out.start(), 0, texts);
      System.arraycopy(from.length(), 0, out.length(), 0, texts);
    };
  }

  private Source computed(HiveExpression value) {
    return (in, count, out) -> {
      for (int i = 0; i < count; i++) {
        value.fill(in, kept[i], out);
      }
    };
  }

  /** It has the scan's outputs, and is filled again by each {@link #of}. */
  RowBatch batch() {
    return out;
  }

  RowBatch of(RowBatch in) {
    int count = 0;
    try {
      for (int row = 0; row < in.size(); row++) {
        kept[count] = row;
        count += meetsConditions(in, row) ? 1 : 0;
      }
      for (int column = 0; column < sources.size(); column++) {
        sources.get(column).fill(in, count, out.column(column));
      }
    } catch (HiveException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "Hive cannot work out the view %s for a row: %s. Correct the view, or mend the row."
              .formatted(scan.name(), Throwables.getRootCause(e).getMessage()),
          e);
    }
    if (inRange != null) {
      int before = count;
      count = 0;
      for (int i = 0; i < before; i++) {
        kept[count] = kept[i];
        count += inRange.test(kept[count]) ? 1 : 0;
      }
    }
    out.setSize(in.size());
    out.keep(kept, count);
    for (int column = 0; column < sources.size(); column++) {
      out.column(column).nullify(scan.outputs().get(column).nullStrings(), count);
    }
    return out;
  }

  private boolean meetsConditions(RowBatch in, int row) throws HiveException {
    for (HiveExpression condition : conditions) {
      if (!condition.isTrue(in, row)) {
        return false;
      }
    }
    return true;
  }
}
