package io.kylinmr.hadoop.jobs.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.store.Damage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files of saved rows, of distinct values and of blocks are all of this kind. */
class RecordFilesTest {
  @TempDir java.nio.file.Path folder;

  @Test
  void damageToAFileOrToItsChecksumsIsNoticedAndNamed() throws Exception {
    Configuration conf = EmbeddedHadoop.configuration(folder);
    Random random = new Random(1);
    try (SequenceFile.Writer out =
        RecordFiles.create(conf, new Path(folder.resolve("rows").toUri()))) {
      for (int record = 0; record < 20; record++) {
        byte[] bytes = new byte[random.nextInt(200)];
        random.nextBytes(bytes);
        out.append(NullWritable.get(), new BytesWritable(bytes));
      }
    }
    assertThat(read(conf)).hasSize(20);

    for (String name : List.of("rows.records", ".rows.records.crc")) {
      byte[] whole = Files.readAllBytes(folder.resolve(name));
      Damage.assertNoticed(
          whole,
          100,
          bytes -> {
            Files.write(folder.resolve(name), bytes);
            return read(conf);
          },
          folder.resolve("rows.records").toString(),
          "Resume the job");
      Files.write(folder.resolve(name), whole);
    }
  }

  /** As a mapper does, whose failure then reaches its job. */
  private List<String> read(Configuration conf) throws Exception {
    java.nio.file.Path file = folder.resolve("rows.records");
    FileSplit split = new FileSplit(new Path(file.toUri()), 0, Files.size(file), null);
    TaskAttemptContext task = new TaskAttemptContextImpl(conf, new TaskAttemptID());
    List<String> records = new ArrayList<>();
    try (RecordReader<NullWritable, BytesWritable> in =
        new RecordInput().createRecordReader(split, task)) {
      in.initialize(split, task);
      while (in.nextKeyValue()) {
        records.add(in.getCurrentValue().toString());
      }
    } catch (IOException e) {
      HadoopFolder reports = new HadoopFolder(conf, new Path(folder.resolve("failures").toUri()));
      reports.delete();
      new TaskFailures(reports).record(e);
      new TaskFailures(reports).rethrow("test", "unknown");
    }
    return records;
  }
}
