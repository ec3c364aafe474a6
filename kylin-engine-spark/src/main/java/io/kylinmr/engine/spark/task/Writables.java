package io.kylinmr.engine.spark.task;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import org.apache.hadoop.io.Writable;

/** Hadoop's objects cross Spark as their bytes. */
final class Writables {
  private Writables() {}

  /** Hadoop's own helper returns its whole buffer, with whatever room is left. */
  static byte[] toBytes(Writable... values) throws IOException {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    for (Writable value : values) {
      value.write(out);
    }
    return out.toByteArray();
  }
}
