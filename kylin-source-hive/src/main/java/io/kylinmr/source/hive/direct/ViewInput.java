package io.kylinmr.source.hive.direct;

import io.kylinmr.hadoop.NeedsTokens;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.FileInput;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.jspecify.annotations.Nullable;

/** A view's rows, which tasks make from the files of the table behind it. */
record ViewInput(FileInput files, ViewScan view) implements TaskInput<RowBatch>, NeedsTokens {
  static final Json<ViewScan> VIEW = new Json<>("view-scan", 1, ViewScan.class);
  static final String FILE = "view-scan.json";
  private static final Json<ViewSplit> SPLIT = new Json<>("view-split", 1, ViewSplit.class);

  /** {@code columns} are those that the split of {@code files} gives. */
  private record ViewSplit(ViewScan view, List<String> columns, String files) {}

  @Override
  public Class<Reader> reader() {
    return Reader.class;
  }

  @Override
  public Map<String, String> settings() {
    return files.settings();
  }

  @Override
  public List<Split> splits(long bytesEach) throws IOException {
    return files.splits(bytesEach).stream()
        .map(
            split ->
                new Split(
                    SPLIT.write(new ViewSplit(view, files.scan().names(), split.descriptor())),
                    split.bytes(),
                    split.hosts()))
        .toList();
  }

  @Override
  public void addTokens(Credentials credentials, Configuration job) throws IOException {
    files.addTokens(credentials, job);
  }

  static SplitReader.Records<RowBatch> through(
      ViewScan view, List<String> columns, SplitReader.Records<RowBatch> table) throws IOException {
    ViewRows rows;
    try {
      rows = new ViewRows(view, columns);
    } catch (NeedsHiveException e) {
      table.close();
      throw new IOException("In a task, the view %s %s".formatted(view.name(), e.getMessage()), e);
    }
    return new SplitReader.Records<>() {
      @Override
      public @Nullable RowBatch next() throws IOException, InterruptedException {
        RowBatch batch = table.next();
        return batch == null ? null : rows.of(batch);
      }

      @Override
      public float progress() throws IOException, InterruptedException {
        return table.progress();
      }

      @Override
      public void close() throws IOException {
        table.close();
      }
    };
  }

  static final class Reader implements SplitReader<RowBatch> {
    @Override
    public Records<RowBatch> open(String split, TaskContext task) throws IOException {
      ViewSplit parts = SPLIT.read(split, "A split");
      return through(
          parts.view(), parts.columns(), new FileInput.PieceReader().open(parts.files(), task));
    }
  }
}
