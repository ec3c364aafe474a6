package io.kylinmr.query.fuzz;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import io.kylinmr.catalog.Audience;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Answers;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random queries must agree with DuckDB, and be refused only where no cube can answer. {@code
 * -Dkylin.fuzz.seeds=500} runs more models, from {@code -Dkylin.fuzz.first-seed}.
 *
 * <p>Other models' cubes keep their rows, and must refuse nothing. {@code -Dkylin.fuzz.row-seeds}
 * counts those.
 */
class FuzzTest {
  private static final int DEFAULT_SEEDS = 15;
  private static final int FIRST_SEED = Integer.getInteger("kylin.fuzz.first-seed", 0);
  private static final int SEEDS = Integer.getInteger("kylin.fuzz.seeds", DEFAULT_SEEDS);
  private static final int DEFAULT_ROW_SEEDS = 4;
  private static final int ROW_SEEDS =
      Integer.getInteger("kylin.fuzz.row-seeds", DEFAULT_ROW_SEEDS);
  private static final int SHAPES_PER_SEED = 60;
  private static final int VARIANTS_PER_SHAPE = 2;
  private static final int FAILURES_SHOWN = 10;

  private final Tally tally = new Tally();

  @Test
  void randomQueriesAgreeWithDuckDb(@TempDir Path folder) throws Exception {
    long reused = 0;
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS + ROW_SEEDS; seed++) {
      try (Warehouse warehouse = new Warehouse(folder.resolve("seed-" + seed), settingsOf(seed))) {
        World world = World.build(seed, seed >= FIRST_SEED + SEEDS, warehouse);
        for (int shape = 0; shape < SHAPES_PER_SEED; shape++) {
          for (int variant = 0; variant < VARIANTS_PER_SHAPE; variant++) {
            String name = "Seed %d, shape %d, variant %d".formatted(seed, shape, variant);
            check(warehouse, world.query(shape, variant), name);
          }
        }
        reused += warehouse.engine().plansReused();
      }
    }
    System.out.println(tally + "Plans reused: " + reused);
    tally.failures().forEach(System.out::println);

    assertThat(tally.failures().stream().limit(FAILURES_SHOWN)).isEmpty();
    if (SEEDS >= DEFAULT_SEEDS && ROW_SEEDS >= DEFAULT_ROW_SEEDS) {
      assertThat(tally.covered()).containsExactlyInAnyOrder(Feature.values());
      assertThat(tally.tellingShare()).as("share of right answers with rows").isGreaterThan(0.6);
      assertThat(reused).as("plans reused").isGreaterThan(100);
    }
  }

  /** In batches this small, a few rows are cut into chunks, shared among threads and merged. */
  private static Settings settingsOf(int seed) {
    return Settings.of(
        Map.of(QuerySettings.BATCH_ROWS.key(), List.of("100000", "1", "4", "20").get(seed % 4)));
  }

  private void check(Warehouse warehouse, Draft.Query query, String name) {
    List<List<Object>> expected;
    try {
      expected = warehouse.duckDb().rows(query.duckDbSql());
    } catch (SQLException e) {
      if (Stream.of("Overflow in", "INTERNAL Error", "Not implemented Error")
          .anyMatch(e.getMessage()::contains)) {
        tally.unjudged();
      } else {
        tally.failed(
            "%s%n%s%nis not valid in DuckDB:%n%s%n"
                .formatted(name, query.duckDbSql(), e.getMessage()));
      }
      return;
    }
    // Without pruning, the plan cache is off too.
    for (boolean pruning : List.of(true, false)) {
      Optional<String> fault;
      try {
        QueryResult result =
            warehouse
                .engine()
                .execute(
                    new QueryRequest(
                        Warehouse.PROJECT,
                        Audience.ADMINS,
                        query.sql(),
                        query.parameters(),
                        0,
                        0,
                        0,
                        Map.of(),
                        pruning));
        fault = Answers.difference(result, expected, query.ordered());
        if (result.scans().stream().anyMatch(QueryResult.Scan::keptRows)) {
          query.features().add(Feature.ANSWERED_FROM_KEPT_ROWS);
        }
      } catch (UnanswerableException e) {
        if (pruning && !query.doubts().isEmpty()) {
          tally.refused();
          return;
        }
        fault = Optional.of("refused: " + e.getMessage());
      } catch (QueryLimitException e) {
        if (e.getMessage().contains("joins")
            && query.features().contains(Feature.CORRELATED_JOIN_SIDES)) {
          tally.refused();
          return;
        }
        fault = Optional.of("over a limit: " + e.getMessage());
      } catch (Exception | AssertionError | StackOverflowError e) {
        fault = Optional.of("crashed: " + describe(e));
      }
      if (fault.isPresent()) {
        tally.failed(
            "%s, pruning %s%n%s%nparameters %s%n%s%n"
                .formatted(
                    name, pruning ? "on" : "off", query.sql(), query.parameters(), fault.get()));
        return;
      }
    }
    tally.right(query, expected.size());
  }

  private static String describe(Throwable failure) {
    Throwable root = Throwables.getRootCause(failure);
    // Calcite reports the cause of a plan that it cannot implement as suppressed.
    return Throwables.getStackTraceAsString(
            Stream.of(root.getSuppressed()).findFirst().orElse(root))
        .lines()
        .limit(8)
        .collect(joining("\n"));
  }
}
