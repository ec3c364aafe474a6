package io.kylinmr.build.testing;

import io.kylinmr.spi.task.SplitReader;
import java.util.Iterator;

/** The records of a split that is in memory. */
public record StreamRecords<T>(Iterator<T> records) implements SplitReader.Records<T> {
  @Override
  public T next() {
    return records.hasNext() ? records.next() : null;
  }

  @Override
  public float progress() {
    return 0;
  }

  @Override
  public void close() {}
}
