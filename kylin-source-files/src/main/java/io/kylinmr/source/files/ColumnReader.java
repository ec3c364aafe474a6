package io.kylinmr.source.files;

import java.io.Closeable;
import java.io.IOException;

/** Reads part of a file into the vectors that it was given, a batch at a time. */
interface ColumnReader extends Closeable {
  /** Returns how many rows it read, which is 0 only at the end. */
  int next() throws IOException;

  float progress() throws IOException;
}
