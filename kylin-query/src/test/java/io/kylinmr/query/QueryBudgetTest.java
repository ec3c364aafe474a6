package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.runtime.QueryBudgets;
import io.kylinmr.query.sql.LogicalPlan;
import io.kylinmr.query.sql.ProjectSchema;
import io.kylinmr.query.sql.SqlText;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class QueryBudgetTest {
  private static final long MB = 1 << 20;

  private final AtomicLong seconds = new AtomicLong();
  private final QueryBudgets budgets =
      new QueryBudgets(
          Settings.of(Map.of(QuerySettings.MEMORY_MB.key(), "100")),
          new Ticker() {
            @Override
            public long read() {
              return Duration.ofSeconds(seconds.get()).toNanos();
            }
          });

  @AfterEach
  void close() {
    budgets.close();
  }

  /** A query that holds memory and then waits, as for a client, until it is interrupted. */
  private FutureTask<Boolean> blocked(long bytes) throws InterruptedException {
    CountDownLatch holding = new CountDownLatch(1);
    FutureTask<Boolean> query =
        new FutureTask<>(
            () -> {
              try (QueryBudget budget = budgets.open(Duration.ZERO)) {
                budget.reserve(bytes);
                holding.countDown();
                assertThatThrownBy(new CountDownLatch(1)::await)
                    .isInstanceOf(InterruptedException.class);
                budget.check();
                return true;
              }
            });
    new Thread(query).start();
    holding.await();
    return query;
  }

  @Test
  void whatIsReleasedOrClosedCanBeReservedAgain() {
    for (int query = 0; query < 3; query++) {
      try (QueryBudget budget = budgets.open(Duration.ZERO)) {
        budget.reserve(90 * MB);
        budget.release(50 * MB);
        budget.reserve(60 * MB);
        assertThatThrownBy(() -> budget.reserve(MB))
            .isInstanceOf(QueryLimitException.class)
            .hasMessageContaining("more memory than all the 100 MB");
      }
    }
  }

  @Test
  void theLargestQueryIsRefusedWhoeverFillsThePool() throws Exception {
    FutureTask<Boolean> largest = blocked(70 * MB);
    try (QueryBudget smaller = budgets.open(Duration.ZERO)) {
      smaller.reserve(40 * MB);

      assertThatThrownBy(largest::get).cause().hasMessageContaining("was the largest");
      smaller.reserve(60 * MB);
    }
  }

  @Test
  void aLargeRequestLeavesItsSmallerNeighbourAlone() {
    try (QueryBudget neighbour = budgets.open(Duration.ZERO);
        QueryBudget large = budgets.open(Duration.ZERO)) {
      neighbour.reserve(MB / 2);
      assertThatThrownBy(() -> large.reserve(100 * MB)).isInstanceOf(QueryLimitException.class);
      // It does not even wait for the other to end.
      neighbour.reserve(MB / 4);
      neighbour.check();
    }
  }

  @Test
  void theDeadlineInterruptsAQueryThatWaits() throws Exception {
    FutureTask<Boolean> query = blocked(0);
    seconds.set(301);
    assertThatThrownBy(query::get).cause().hasMessageContaining("stopped after 300 seconds");
  }

  @Test
  void workThatHeedsNoInterruptIsLeftBehind() {
    Semaphore never = new Semaphore(0);
    try (QueryBudget budget = budgets.open(Duration.ZERO)) {
      Callable<Boolean> deaf =
          () -> {
            seconds.set(301);
            never.acquireUninterruptibly();
            return true;
          };
      assertThatThrownBy(() -> budget.await("deaf", deaf))
          .isInstanceOfAny(CancellationException.class, QueryLimitException.class);
      assertThatThrownBy(budget::check).hasMessageContaining("stopped after 300 seconds");
    } finally {
      never.release();
    }
  }

  @Test
  void anInterruptStopsTheParserAndTheValidator() {
    SqlParser.Config dialect = SqlText.dialect(Map.of());
    SqlNode parsed = SqlText.parse("select 1 + 2", dialect);
    ProjectSchema schema = new ProjectSchema(List.of());
    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(() -> SqlText.parse("select 1", dialect))
          .isInstanceOf(CancellationException.class);
      assertThatThrownBy(() -> LogicalPlan.of(parsed, schema, dialect, new Expressions()))
          .isInstanceOf(CancellationException.class);
    } finally {
      Thread.interrupted();
    }
  }

  @Test
  void timeInTheQueueCounts() {
    try (QueryBudget budget = budgets.open(Duration.ofSeconds(290))) {
      seconds.set(10);
      budget.check();
      seconds.set(11);
      assertThatThrownBy(budget::check).hasMessageContaining("stopped after 300 seconds");
    }
    assertThat(Thread.interrupted()).isFalse();
  }
}
