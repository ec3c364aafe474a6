package io.kylinmr.source.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A fact table's rows under a shared snapshot, in ranges of its pages. Those need no key or index,
 * and a task that runs again reads the same rows.
 *
 * @param connections the most splits that there may be
 */
record JdbcInput(
    Login login, TableScan scan, Select select, Dialect.Sharing sharing, int connections)
    implements TaskInput<RowBatch> {
  private static final String PLAN = "kylinmr.jdbc.plan";
  private static final Json<Plan> FORMAT = new Json<>("jdbc-scan", 1, Plan.class);

  private record Plan(
      Table table,
      @Nullable Partitioning partitioning,
      Extent extent,
      List<Field> fields,
      List<String> snapshot) {}

  @Override
  public Class<Reader> reader() {
    return Reader.class;
  }

  /** A speculative task would be one more connection than was allowed. */
  @Override
  public Map<String, String> settings() {
    Plan plan =
        new Plan(
            scan.table(), scan.partitioning(), scan.extent(), select.fields(), sharing.snapshot());
    return Map.of(
        PLAN,
        Base64.getEncoder().encodeToString(FORMAT.write(plan).getBytes(UTF_8)),
        "mapreduce.map.speculative",
        "false");
  }

  @Override
  public Map<String, String> secrets() {
    return login.asSecrets();
  }

  /** Each is its SELECT. The first and the last are open at one end, so none can miss a row. */
  @Override
  public List<Split> splits(long bytesEach) {
    long pages = sharing.pages();
    long count = Math.max(1, Longs.min(connections, pages, (sharing.bytes() - 1) / bytesEach + 1));
    List<Split> splits = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      String from = i == 0 ? "" : "ctid >= '(" + firstPage(i, count) + ",0)'";
      String to = i == count - 1 ? "" : "ctid < '(" + firstPage(i + 1, count) + ",0)'";
      splits.add(
          new Split(select.sql(sharing.condition(), from, to), sharing.bytes() / count, List.of()));
    }
    return splits;
  }

  private long firstPage(long split, long count) {
    List<Long> wanted = sharing.wanted();
    return wanted.size() < count
        ? sharing.pages() * split / count
        : wanted.get((int) (wanted.size() * split / count));
  }

  /** Reads a split over a connection of its own. */
  public static final class Reader implements SplitReader<RowBatch> {
    @Override
    public Records<RowBatch> open(String sql, TaskContext task)
        throws IOException, InterruptedException {
      Plan plan =
          FORMAT.read(
              new String(Base64.getDecoder().decode(task.setting(PLAN)), UTF_8),
              "The plan of a database's task");
      TableScan scan =
          new TableScan(
              "",
              plan.table(),
              plan.partitioning(),
              plan.extent(),
              Long.MAX_VALUE,
              Settings.DEFAULTS);
      Consumer<RowBatch> range = scan.newRangeFilter();
      Session session = new Session(Login.of(task));
      try {
        if (!session.run(
            "Cannot begin a transaction in the database",
            () -> session.dialect().join(session, plan.snapshot()))) {
          throw new IOException(
              "The database no longer has the build's snapshot, or this task has reached another server. Resume the job to read a new one, or set %s to 0"
                  .formatted(JdbcSettings.MAPPERS.key()));
        }
        return new Rows(session, new ResultBatches(session, scan, plan.fields(), sql), range);
      } catch (IOException | InterruptedException | RuntimeException e) {
        session.close();
        throw e;
      }
    }
  }

  private record Rows(Session session, ResultBatches batches, Consumer<RowBatch> range)
      implements SplitReader.Records<RowBatch> {
    @Override
    public @Nullable RowBatch next() throws IOException, InterruptedException {
      RowBatch batch = batches.next();
      if (batch != null) {
        range.accept(batch);
      }
      return batch;
    }

    /** The database does not say how many rows are left. */
    @Override
    public float progress() {
      return 0;
    }

    @Override
    public void close() {
      batches.abandon();
      session.close();
    }
  }
}
