package io.kylinmr.source.hive.flat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.engine.source.DirectReading;
import io.kylinmr.engine.source.FlatTable;
import io.kylinmr.engine.source.FlatTableCounts;
import io.kylinmr.engine.source.Lookups;
import io.kylinmr.engine.task.TaskEnvironment;
import io.kylinmr.engine.workspace.Workspace;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.hive.direct.DirectInputFormat;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** Reads a flat table's rows as a build does that makes none. */
record DirectRows(List<List<Object>> rows, FlatTableCounts counts) {
  /** Empty if the source says that only Hive can. Each split has about {@code splitBytes}. */
  static Optional<DirectRows> read(FlatTable table, long splitBytes) throws Exception {
    Path folder = Files.createTempDirectory("direct");
    try {
      Workspace workspace = Workspace.embedded(folder);
      Optional<DirectReading> reading =
          Fixtures.SOURCE.planDirectReading(
              table, workspace.workFolder("s"), new Fixtures.Report());
      return reading.isEmpty()
          ? Optional.empty()
          : Optional.of(read(table, reading.get(), workspace, splitBytes));
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  static DirectRows read(
      FlatTable table, DirectReading reading, Workspace workspace, long splitBytes)
      throws Exception {
    SegmentFiles files = workspace.files("s");
    CubeDefinition definition =
        new CubeDefinition(
            "c",
            table.model(),
            table.columns().stream().map(column -> new KeyColumn(column, Encoding.DICT)).toList(),
            null,
            List.of(),
            List.of(),
            List.of(),
            new CuboidTree(1, new TreeMap<>()),
            table.nullStrings());
    files.writeDefinition(definition);
    for (Table lookup : table.model().lookups().keySet()) {
      files.writeSnapshot(lookup, Lookups.read(Fixtures.SOURCE, table, lookup));
    }
    Job job = Job.getInstance(workspace.workFolder("s").conf());
    reading.jobSettings().forEach(job.getConfiguration()::set);
    new TaskEnvironment(job.getConfiguration())
        .prepare(workspace.segmentFolder("s"), workspace.workFolder("s"), table.settings());
    FileInputFormat.setMaxInputSplitSize(job, splitBytes);
    Counters counters = new Counters();
    TaskAttemptContext task =
        new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID()) {
          @Override
          public Counter getCounter(String group, String name) {
            return counters.findCounter(group, name);
          }
        };
    List<List<Object>> rows = new ArrayList<>();
    DirectInputFormat format = new DirectInputFormat();
    for (InputSplit split : format.getSplits(job)) {
      try (RecordReader<?, RowBatch> reader = format.createRecordReader(split, task)) {
        reader.initialize(split, task);
        while (reader.nextKeyValue()) {
          RowBatch batch = reader.getCurrentValue();
          for (int row = 0; row < batch.size(); row++) {
            int at = row;
            rows.add(
                table.columns().stream()
                    .map(column -> batch.column(definition.flatColumns().indexOf(column)).get(at))
                    .toList());
          }
        }
      }
    }
    return new DirectRows(rows, reading.counts(table.model(), rows.size(), counters));
  }
}
