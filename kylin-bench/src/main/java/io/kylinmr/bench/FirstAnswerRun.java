package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.sun.management.UnixOperatingSystemMXBean;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts an installation of {@link ManySegments}, and checks its answers against a plain sum. */
public final class FirstAnswerRun {
  static final String OPEN_FILES = "open files";
  static final String HEAP_MB = "heap MB";

  /** What a run asks first. */
  enum Question {
    ONE_DAY,
    ALL_DAYS
  }

  private static final int WARM_UP_QUERIES = 100;
  private static final int TIMED_QUERIES = 100;

  private final Kylin kylin;
  private final ManySegments cube;

  private FirstAnswerRun(Kylin kylin, ManySegments cube) {
    this.kylin = kylin;
    this.cube = cube;
  }

  /** Takes the arguments of {@link ManySegments#main}, and a {@link Question}. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Laps laps = new Laps();
    int days = Integer.parseInt(args[4]);
    try (Kylin kylin = Kylin.open(Path.of(args[0]), Settings.DEFAULTS)) {
      FirstAnswerRun run = new FirstAnswerRun(kylin, ManySegments.valueOf(args[1]));
      boolean all = Question.valueOf(args[5]) == Question.ALL_DAYS;
      run.ask(all ? 0 : days - 1, days);
      laps.end("first answer", true);
      if (!all) {
        for (int query = -WARM_UP_QUERIES; query < TIMED_QUERIES; query++) {
          if (query == 0) {
            laps.skip();
          }
          run.ask(days - 1, days);
        }
        laps.end(TIMED_QUERIES + " more", false);
      }
      System.gc();
      UnixOperatingSystemMXBean system =
          (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
      long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      Map<String, String> notes =
          Map.of(
              OPEN_FILES, Long.toString(system.getOpenFileDescriptorCount()),
              HEAP_MB, Long.toString(heap >> 20));
      new Run(new Totals.Adder(0).totals(), 0, laps.stages(), notes).write(Path.of(args[3]));
    }
    System.exit(0);
  }

  /** Totals by a dimension; with a lookup by its city, of about half the names. */
  private void ask(int from, int to) throws IOException, InterruptedException {
    boolean joined = cube == ManySegments.LOOKUP;
    String sql =
        "select %s sold >= date '%s' group by 1"
            .formatted(
                joined
                    ? "city, sum(amount) from sales join customers on customer = id where name < 'Customer 8' and"
                    : "a, sum(amount) from sales where",
                ManySegments.FIRST_DAY.plusDays(from));
    Map<String, Long> found = new HashMap<>();
    for (List<@Nullable String> row :
        kylin.queries().execute(QueryRequest.of(ManySegments.NAME, sql)).rows()) {
      found.put(row.get(0), Long.valueOf(requireNonNull(row.get(1))));
    }
    Map<String, Long> expected = new HashMap<>();
    for (int day = from; day < to; day++) {
      for (int row = 0; row < cube.rowsPerDay; row++) {
        long customer = cube.customer(day, row);
        if (!joined || ManySegments.nameOf(customer).compareTo("Customer 8") < 0) {
          String group = joined ? ManySegments.city(customer) : Integer.toString(row % 2);
          expected.merge(group, ManySegments.amount(day, row), Long::sum);
        }
      }
    }
    checkState(found.equals(expected), "%s gives %s, not %s.", sql, found, expected);
  }
}
