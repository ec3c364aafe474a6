package io.kylinmr.postgres.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.postgres.sql.CubeSelects;
import io.kylinmr.postgres.sql.Lexer;
import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.sql.Session;
import io.kylinmr.postgres.sql.SessionSettings;
import io.kylinmr.postgres.sql.Token;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.query.testing.Warehouse;
import io.kylinmr.service.security.Caller;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CatalogLimitsTest {
  private static final String ENDLESS =
      "select 1 from pg_attribute a, pg_attribute b, pg_attribute c, pg_attribute d where a.attnum + b.attnum + c.attnum + d.attnum < 0";
  private static final String LONG_TEXT =
      "with t(v) as (select replace('%s', 'a', '%s') from pg_am limit 1) "
          .formatted("a".repeat(1000), "b".repeat(900));
  private static final Session SESSION =
      new Session(Caller.OWNER, Warehouse.PROJECT, SessionSettings.of("ADMIN"), 1);

  private static StarServer server;
  private static CatalogSelects selects;

  private record Answer(List<List<String>> rows, BooleanSupplier abandoned)
      implements Selects.Sink {
    @Override
    public void columns(List<PgColumn> columns) {}

    @Override
    public void row(List<String> values) {
      rows.add(values);
    }

    @Override
    public void notice(SqlState state, String message) {}

    @Override
    public boolean isAbandoned() {
      return abandoned.getAsBoolean();
    }
  }

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new StarServer(folder);
    selects = selects(Ticker.systemTicker());
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  private static CatalogSelects selects(Ticker clock) {
    return selects(new Semaphore(1, true), clock);
  }

  private static CatalogSelects selects(Semaphore cores, Ticker clock) {
    return new CatalogSelects(server.queries, new CubeSelects(server.queries), cores, clock);
  }

  private static List<List<String>> run(CatalogSelects on, String sql, BooleanSupplier abandoned)
      throws Exception {
    Answer answer = new Answer(new ArrayList<>(), abandoned);
    on.run(SESSION, sql, List.of(), answer);
    return answer.rows();
  }

  static Stream<Arguments> tooMuch() {
    String doubling =
        "with recursive r(v) as (select %s union all select %s from r) select count(*) from r, pg_am";
    return Stream.of(
        Arguments.of(
            "select " + "(".repeat(5000) + "1" + ")".repeat(5000) + " from pg_am",
            "nested too deeply"),
        Arguments.of("select 1" + " + 1".repeat(5000) + " from pg_am", "nested too deeply"),
        Arguments.of("select 1 from pg_am" + " ".repeat(200_000), "characters"),
        Arguments.of("select 1 from pg_am" + ", pg_am".repeat(100), "more than 100 tables"),
        Arguments.of("select *" + ", *".repeat(100) + " from pg_class", "columns"),
        Arguments.of("select * from pg_attribute a, pg_attribute b, pg_attribute c", "memory"),
        Arguments.of(doubling.formatted("1", "v"), "memory"),
        Arguments.of(doubling.formatted("'a'::text", "v || v"), "characters or elements"),
        Arguments.of(
            doubling.formatted("'aa'::text", "replace(v, 'a', v)"), "characters or elements"),
        Arguments.of(
            LONG_TEXT
                + "select json_build_object(v, v%s) from t".formatted(", v, v".repeat(10_000)),
            "characters or elements"),
        Arguments.of(
            LONG_TEXT + "select array(select v from t, generate_series(1, 2))",
            "characters or elements"),
        Arguments.of(doubling.formatted("2.5", "v * v"), "out of range"),
        Arguments.of("select 1e999999999 from pg_am", "out of range"),
        Arguments.of("select generate_series(1, 2000000000) from pg_am", "characters or elements"),
        Arguments.of("select amname ~ '((a{1000}){1000}){1000}' from pg_am", "repeats"),
        Arguments.of("select pg_read_file('nothing') from pg_am", "no pg_read_file"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource
  void tooMuch(String sql, String words) throws Exception {
    assertThatThrownBy(() -> run(selects, sql, () -> false))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(words);

    assertThat(run(selects, "select count(*) from pg_am", () -> false))
        .containsExactly(List.of("2"));
  }

  @Test
  void aQueryEndsAtItsDeadline() {
    Ticker aSecondEachLook =
        new Ticker() {
          private long seconds;

          @Override
          public long read() {
            return Duration.ofSeconds(seconds++).toNanos();
          }
        };

    assertThatThrownBy(() -> run(selects(aSecondEachLook), ENDLESS, () -> false))
        .hasMessageContaining("stopped after 10 seconds");
  }

  @Test
  void aCancelIsSeenBetweenCallsOnLargeValues() {
    AtomicInteger looks = new AtomicInteger();
    String sql = LONG_TEXT + "select length(v)%s from t".formatted(", length(v)".repeat(100));

    assertThatThrownBy(() -> run(selects, sql, () -> looks.incrementAndGet() > 50))
        .isInstanceOf(InterruptedException.class);
  }

  @Test
  void keysWithOneHashCodeAreToldApart() throws Exception {
    String sql =
        "select count(*) from (select distinct i, 31 * (50000 - i) from generate_series(1, 50000) i, pg_am) t";

    assertThat(run(selects, sql, () -> false)).containsExactly(List.of("50000"));
  }

  @Test
  void longQueriesTakeTurnsAtACore() throws Exception {
    Semaphore core = new Semaphore(1, true);
    CatalogSelects shared = selects(core, Ticker.systemTicker());
    CountDownLatch hasTheCore = new CountDownLatch(1);
    AtomicBoolean done = new AtomicBoolean();
    BooleanSupplier watching =
        () -> {
          if (core.availablePermits() == 0) {
            hasTheCore.countDown();
          }
          return done.get();
        };
    FutureTask<List<List<String>>> endless = new FutureTask<>(() -> run(shared, ENDLESS, watching));
    new Thread(endless).start();
    assertThat(hasTheCore.await(1, TimeUnit.MINUTES)).isTrue();

    assertThat(run(shared, "select count(*) from generate_series(1, 5000)", () -> false))
        .containsExactly(List.of("5000"));
    done.set(true);
    assertThatThrownBy(endless::get).hasCauseInstanceOf(InterruptedException.class);
    assertThat(core.availablePermits()).isEqualTo(1);
  }

  @Test
  void aQueryEndsWhenItIsCancelledOrInterrupted() {
    AtomicInteger looks = new AtomicInteger();
    BooleanSupplier interrupting =
        () -> {
          Thread.currentThread().interrupt();
          return false;
        };

    assertThatThrownBy(() -> run(selects, ENDLESS, () -> looks.incrementAndGet() > 5))
        .isInstanceOf(InterruptedException.class);
    assertThatThrownBy(() -> run(selects, ENDLESS, interrupting))
        .isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aDamagedQueryIsAnsweredOrRefused() throws Exception {
    List<List<String>> statements = new ArrayList<>();
    for (String sql : PostgresAnswersTest.paragraphs("catalog-queries.txt").keySet()) {
      Lexer lexer = new Lexer(sql);
      statements.add(
          Stream.generate(lexer::next)
              .takeWhile(token -> token.kind() != Token.Kind.END)
              .map(token -> sql.substring(token.start(), token.end()))
              .toList());
    }
    Random random = new Random(1);
    int answered = 0;
    for (int round = 0; round < Integer.getInteger("kylin.test.rounds", 2000); round++) {
      List<String> tokens = new ArrayList<>(statements.get(random.nextInt(statements.size())));
      List<String> other = statements.get(random.nextInt(statements.size()));
      tokens.set(random.nextInt(tokens.size()), other.get(random.nextInt(other.size())));
      String sql =
          "with forced as (select 1 from pg_am) "
              + String.join(" ", tokens).replaceAll("(?<=[:|<>!@&~]) (?=[:|<>=@&~*])", "");
      AtomicInteger looks = new AtomicInteger();
      try {
        run(selects, sql, () -> looks.incrementAndGet() > 50);
        answered++;
      } catch (UserException | InterruptedException refusal) {
        assertThat(refusal).hasNoCause();
      } catch (RuntimeException fault) {
        throw new AssertionError(sql, fault);
      }
    }
    assertThat(answered).isGreaterThan(50);
  }
}
