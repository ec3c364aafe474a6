package io.kylinmr.query.columnar;

import com.google.common.collect.AbstractIterator;
import io.kylinmr.query.runtime.QueryBudget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** An input that comes as rows in Calcite's forms, as those of a lookup or a TOP_N do. */
public record RowInput(Iterable<@Nullable Object[]> rows, List<RelDataType> types)
    implements Operator {
  @Override
  public Iterator<Task<Batch>> open(Run run) {
    Iterator<@Nullable Object[]> source = rows.iterator();
    return new AbstractIterator<>() {
      /** Often only a few rows are wanted, so batches start small. */
      private long wanted = 1;

      @Override
      protected @Nullable Task<Batch> computeNext() {
        List<@Nullable Object[]> some = new ArrayList<>();
        long bytes = 0;
        while (some.size() < wanted && bytes < run.batchBytes() && source.hasNext()) {
          run.budget().countRow();
          some.add(source.next());
          bytes += QueryBudget.sizeOf(some.get(some.size() - 1));
        }
        wanted = Math.min(2 * wanted, run.batchRows());
        return some.isEmpty() ? endOfData() : Task.done(batchOf(some));
      }
    };
  }

  private Batch batchOf(List<@Nullable Object[]> some) {
    List<Vector> columns = new ArrayList<>();
    for (RelDataType type : types) {
      @Nullable Object[] values = new Object[some.size()];
      Arrays.setAll(values, row -> some.get(row)[columns.size()]);
      columns.add(Vectors.of(values, type));
    }
    return new Batch(some.size(), columns);
  }
}
