package io.kylinmr.spi.task;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one split of a {@link TaskInput}, inside a task. */
public interface SplitReader<T> {
  /** The records of one split. A record may be overwritten when the next one is read. */
  interface Records<T> extends Closeable {
    /** The next record, or null after the last. */
    @Nullable T next() throws IOException, InterruptedException;

    /** From 0 to 1. */
    float progress() throws IOException, InterruptedException;
  }

  /** Opens the split with this {@link Split#descriptor}. */
  Records<T> open(String split, TaskContext task) throws IOException, InterruptedException;
}
