package io.kylinmr.query.columnar;

import com.google.common.collect.AbstractIterator;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The rows from number {@code start} to before {@code end}. It reads no further. */
record Limit(Operator input, long start, long end) implements Operator {
  @Override
  public Iterator<Task<Batch>> open(Run run) {
    Iterator<Batch> batches = run.batches(input);
    return new AbstractIterator<>() {
      private long seen;

      @Override
      protected @Nullable Task<Batch> computeNext() {
        if (seen >= end || !batches.hasNext()) {
          return endOfData();
        }
        Batch batch = batches.next();
        int from = (int) Math.min(batch.size(), Math.max(0, start - seen));
        int to = (int) Math.min(batch.size(), end - seen);
        seen += batch.size();
        return Task.done(batch.slice(from, to));
      }
    };
  }
}
