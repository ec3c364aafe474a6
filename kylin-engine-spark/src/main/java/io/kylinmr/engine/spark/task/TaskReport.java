package io.kylinmr.engine.spark.task;

import com.google.common.io.ByteStreams;
import java.io.DataInput;
import java.io.IOException;
import java.util.Base64;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskAttemptID;

/** An attempt that succeeded. Its id names the folder of its files. */
public record TaskReport(TaskAttemptID attempt, Counters counters) {
  String write() throws IOException {
    return Base64.getEncoder().encodeToString(Writables.toBytes(attempt, counters));
  }

  public static TaskReport read(String text) throws IOException {
    DataInput in = ByteStreams.newDataInput(Base64.getDecoder().decode(text));
    TaskReport report = new TaskReport(new TaskAttemptID(), new Counters());
    report.attempt.readFields(in);
    report.counters.readFields(in);
    return report;
  }
}
