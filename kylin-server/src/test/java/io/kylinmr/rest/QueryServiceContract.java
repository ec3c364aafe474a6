package io.kylinmr.rest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.query.ClientQuery;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.query.ResultRow;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.JDBCType;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a client is promised, whichever protocol it reaches {@link QueryService} by. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
abstract class QueryServiceContract {
  /** One user's way to the service. A refusal comes as the service's own exception. */
  interface Connection {
    List<ResultRow> execute(ClientQuery query) throws Exception;

    List<ResultColumn> describe(ClientQuery query) throws Exception;

    List<String> runningIds() throws Exception;

    void stop(String id) throws Exception;

    List<String> tables(String project) throws Exception;
  }

  private static final String PROJECT = TwoProjects.SECRET;
  private static final String READER = TwoProjects.userWith(Role.QUERY);
  private static final String OPERATOR = TwoProjects.userWith(Role.OPERATE);
  private static final String ENDLESS =
      "with c(n) as (values %s) select count(*) from c c1, c c2, c c3, c c4, c c5, c c6 where c1.n + c2.n + c3.n + c4.n + c5.n + c6.n = -1"
          .formatted(IntStream.range(0, 200).mapToObj(Integer::toString).collect(joining(", ")));

  private TwoProjects server;

  abstract Connection connect(TestServer to, String user) throws IOException;

  @BeforeAll
  void start(@TempDir Path data) throws Exception {
    server = new TwoProjects(data, api -> {});
    String unpublished =
        """
        {"database": "DB", "name": "SALARIES", "columns": [{"name": "PAY", "datatype": "int"}]}""";
    server
        .kylin
        .catalog()
        .apply(List.of(new DefinitionFile("table.json", unpublished)), PROJECT, false);
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  @Test
  void valuesHaveTheTypesOfTheirColumns() throws Exception {
    String sql =
        """
        select true, 7, 1.50, 2.5e0, 'text', date '2024-02-29', time '23:59:58',
          timestamp '2024-02-29 01:02:03.456', cast(null as int)""";
    ResultRow row = as(READER).execute(query(sql)).get(0);
    assertThat(IntStream.range(0, row.columns().size()).mapToObj(row::value))
        .containsExactly(
            true,
            7L,
            new BigDecimal("1.50"),
            2.5,
            "text",
            LocalDate.of(2024, 2, 29),
            LocalTime.of(23, 59, 58),
            LocalDateTime.parse("2024-02-29T01:02:03.456"),
            null);
  }

  @Test
  void parametersLimitAndOffsetApply() throws Exception {
    String sql = "select n from (values 1, 2, 3, 4, 5) t(n) where n > ? order by n";
    ClientQuery query = new ClientQuery("id", PROJECT, sql, List.of(1L), 2, 1, 0, Map.of(), "rest");
    assertThat(as(READER).execute(query)).map(row -> row.value(0)).containsExactly(3L, 4L);
  }

  @Test
  void aProjectWithoutARoleSeemsNotToExist() throws Exception {
    Connection outsider = as("outsider");
    assertThat(
            List.<ThrowingCallable>of(
                () -> outsider.execute(query("select 1")),
                () -> outsider.describe(query("select 1")),
                () -> outsider.tables(PROJECT)))
        .allSatisfy(
            call ->
                assertThatThrownBy(call)
                    .isInstanceOf(NotFoundException.class)
                    .hasMessageStartingWith("There is no project 'secret' that outsider may see."));
  }

  @Test
  void onlyAnAdminSeesWhatIsNotPublished() throws Exception {
    ClientQuery query = query("select pay from db.salaries");
    Connection reader = as(READER);
    assertThat(as(TwoProjects.userWith(Role.ADMIN)).describe(query))
        .extracting(ResultColumn::label, ResultColumn::type)
        .containsExactly(tuple("PAY", JDBCType.INTEGER));
    assertThatThrownBy(() -> reader.describe(query)).hasMessageContaining("not found");
    assertThatThrownBy(() -> reader.execute(query)).hasMessageContaining("not found");
    assertThat(reader.tables(PROJECT)).containsExactly("SECRET_TABLE");
  }

  @Test
  void listingsHaveOnlyWhatIsPublished() throws Exception {
    Connection reader = as(READER);

    assertThat(reader.execute(query("show tables")))
        .map(row -> String.join("|", row.texts()).toUpperCase(Locale.ROOT))
        .containsExactly("DB|SECRET_TABLE|");
    assertThat(reader.execute(query("describe secret_table")).get(0).value(1)).isEqualTo("integer");
    assertThat(reader.describe(query("describe secret_table")))
        .extracting(ResultColumn::label)
        .containsExactly("COLUMN_NAME", "DATA_TYPE", "COMMENT");
    assertThatThrownBy(() -> reader.execute(query("describe db.salaries")))
        .hasMessageContaining("There is no table salaries");
  }

  @Test
  void theLogHasAnswersAndWhatNoCubeCouldAnswer() throws Exception {
    Connection operator = as(OPERATOR);
    operator.execute(query("select 1"));
    operator.describe(query("select 2"));
    assertThatThrownBy(() -> operator.execute(query("select sum(d) from secret_table")))
        .isInstanceOf(InvalidInputException.class);
    assertThat(server.kylin.queryLog().read(PROJECT))
        .filteredOn(logged -> logged.user().equals(OPERATOR))
        .extracting(LoggedQuery::sql, LoggedQuery::outcome)
        .containsExactly(
            tuple("select sum(d) from secret_table", LoggedQuery.Outcome.REFUSED),
            tuple("select 1", LoggedQuery.Outcome.ANSWERED));
  }

  @Test
  void theLogHasAnAnswerThatWasBrokenOff() throws Exception {
    String sql =
        "with c(n) as (values %s) select repeat('x', 50000), 1 / (n - 40) from c"
            .formatted(IntStream.range(0, 50).mapToObj(Integer::toString).collect(joining(", ")));
    assertThatThrownBy(() -> as(READER).execute(query(sql))).isInstanceOf(Exception.class);

    assertThat(server.kylin.queryLog().read(PROJECT))
        .filteredOn(logged -> logged.sql().equals(sql))
        .extracting(LoggedQuery::user, LoggedQuery::rowsReturned, LoggedQuery::reason)
        .containsExactly(tuple(READER, 40L, "The answer was broken off."));
  }

  @Test
  void eachQueryIsCountedOnceWhoeverRefusesIt(@TempDir Path data) throws Exception {
    try (TwoProjects fresh = new TwoProjects(data, api -> {})) {
      Connection reader = connect(fresh, READER);
      reader.describe(query("select 1"));
      reader.execute(query("select 1"));
      assertThatThrownBy(() -> reader.execute(query("nonsense")))
          .isInstanceOf(InvalidInputException.class);
      assertThatThrownBy(() -> connect(fresh, "outsider").execute(query("select 1")))
          .isInstanceOf(NotFoundException.class);
      // REST counts a request just after its answer has left.
      while (count(fresh, "answered") < 1 || count(fresh, "refused") < 2) {
        Thread.sleep(10);
      }
      assertThat(Stream.of("answered", "refused", "failed").map(outcome -> count(fresh, outcome)))
          .containsExactly(1L, 2L, 0L);
    }
  }

  @Test
  void onlyItsUserOrAServerAdminSeesAndStopsAQuery() throws Exception {
    for (String stopper : List.of(READER, Caller.NAME)) {
      FutureTask<List<ResultRow>> endless =
          new FutureTask<>(() -> as(READER).execute(query(ENDLESS)));
      new Thread(endless).start();
      while (as(stopper).runningIds().isEmpty() && !endless.isDone()) {
        Thread.sleep(10);
      }
      assertThat(as(stopper).runningIds()).containsExactly("id");
      assertThat(as(OPERATOR).runningIds()).isEmpty();
      assertThatThrownBy(() -> as(OPERATOR).stop("id")).isInstanceOf(NotFoundException.class);
      as(stopper).stop("id");
      assertThatThrownBy(endless::get)
          .cause()
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("was stopped");
      assertThat(as(stopper).runningIds()).isEmpty();
    }
  }

  @Test
  void aServerThatOnlyRunsJobsRefuses(@TempDir Path data) throws Exception {
    try (TestServer forJobs = new TestServer(data, Map.of(ServerMode.SETTING.key(), "job"))) {
      Connection admin = connect(forJobs, Caller.NAME);
      assertThat(
              List.<ThrowingCallable>of(
                  () -> admin.execute(query("select 1")), () -> admin.describe(query("select 1"))))
          .allSatisfy(
              call ->
                  assertThatThrownBy(call)
                      .isInstanceOf(ConflictException.class)
                      .hasMessageContaining("answers no queries"));
    }
  }

  private Connection as(String user) throws IOException {
    return connect(server, user);
  }

  private static ClientQuery query(String sql) {
    return new ClientQuery("id", PROJECT, sql, List.of(), 0, 0, 0, Map.of(), "rest");
  }

  private static long count(TestServer of, String outcome) {
    return of.kylin.queryService().metrics().durations().collect().getDataPoints().stream()
        .filter(point -> outcome.equals(point.getLabels().get("outcome")))
        .mapToLong(point -> point.getCount())
        .sum();
  }
}
