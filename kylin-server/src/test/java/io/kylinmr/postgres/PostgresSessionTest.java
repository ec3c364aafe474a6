package io.kylinmr.postgres;

import static io.kylinmr.postgres.RawClient.bind;
import static io.kylinmr.postgres.RawClient.execute;
import static io.kylinmr.postgres.RawClient.message;
import static io.kylinmr.postgres.RawClient.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The messages after a login, as PostgreSQL's manual has them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class PostgresSessionTest {
  private static final String THREE = "select n from (values 1, 2, 3) t(n) order by n";
  private static final String NUMBERS =
      "with c(n) as (values %s) "
          .formatted(IntStream.range(0, 200).mapToObj(Integer::toString).collect(joining(", ")));
  private static final String ENDLESS =
      NUMBERS
          + "select count(*) from c c1, c c2, c c3, c c4, c c5, c c6 where c1.n + c2.n + c3.n + c4.n + c5.n + c6.n = -1";

  /** 40,000 rows, of as many bytes each as its placeholder says. */
  private static final String LARGE = NUMBERS + "select a.n * 200 + b.n, '%s' from c a, c b";

  private PostgresFixture fixture;
  private RawClient client;

  @BeforeAll
  void start(@TempDir Path data) throws IOException {
    fixture = new PostgresFixture(data, Map.of(PostgresSettings.SPOOL_MB.key(), "4"));
  }

  @BeforeEach
  void connect() throws Exception {
    client = fixture.logIn("ann");
  }

  @AfterEach
  void disconnect() throws IOException {
    client.close();
  }

  @AfterAll
  void stop() throws IOException {
    fixture.close();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          ; /* a /* nested ; */ one */ -- ;          => I | Z I
          select 1; select ';', $x$it's;$x$;         => T int4 | D 1 | C SELECT 1 | T varchar varchar | D ; it's; | C SELECT 1 | Z I
          select true, 1e10, 2.5e-7, 1e100, 3e0      => T bool float8 float8 float8 float8 | D t 10000000000 2.5e-07 1e+100 3 | C SELECT 1 | Z I
          set jit = on; select '😀', nope; select 1  => C SET | E 42703 at 27 | Z I
          select * from nowhere                      => E 42P01 at 15 | Z I
          select 1 +* 2                              => E 42601 at 11 | Z I
          select 'open                               => E 42601 at 8 | Z I
          select n / 0 from (values 1) t(n)          => E 22012 | Z I
          select true = '1', true = 'F', 'yes'::bool => T bool bool bool | D t f t | C SELECT 1 | Z I
          select $1                                  => E 42P02 | Z I
          insert into t values (1)                   => E 25006 | Z I
          create temp table u as select 1            => E 25006 | Z I
          copy t to stdout                           => E 0A000 | Z I
          begin read write; drop table t             => C BEGIN | E 25006 | Z E
          begin; begin; commit; commit               => C BEGIN | N 25001 | C BEGIN | C COMMIT | N 25P01 | C COMMIT | Z I
          start transaction; commit and chain        => C BEGIN | C COMMIT | Z T
          savepoint a                                => E 25P01 | Z I
          begin; savepoint a; release a; release a   => C BEGIN | C SAVEPOINT | C RELEASE | E 3B001 | Z E
          begin isolation level serializable; show transaction isolation level; end; show transaction_isolation => C BEGIN | T text | D serializable | C SHOW | C COMMIT | T text | D read committed | C SHOW | Z I
          set time zone 'Asia/Tokyo'                 => C SET | S TimeZone=Asia/Tokyo | Z I
          set application_name = 'a'; show nothing   => C SET | E 42704 | Z I
          begin; set local a.b to 1; set c.d = 2; commit; show c.d; show a.b => C BEGIN | C SET | C SET | C COMMIT | T text | D 2 | C SHOW | E 42704 | Z I
          begin; set jit = 1; savepoint a; set jit = 2; rollback to a; show jit => C BEGIN | C SET | C SAVEPOINT | C SET | C ROLLBACK | T text | D 1 | C SHOW | Z T
          set search_path to a, "B"; show search_path => C SET | T text | D a, "B" | C SHOW | Z I
          set jit = on; reset all; show jit          => C SET | C RESET | T text | D off | C SHOW | Z I
          set DateStyle = 'German'                   => E 0A000 | Z I
          set client_encoding = 'LATIN1'             => E 0A000 | Z I
          set role admin                             => E 0A000 | Z I
          set server_version = '9'                   => E 55P02 | Z I
          set statement_timeout = 'soon'             => E 22023 | Z I
          prepare p (numeric) as select $1 / 2 = 2.5, $2; execute p (5, 'a'); deallocate p; execute p (5, 'a') => C PREPARE | T bool varchar | D t a | C SELECT 1 | C DEALLOCATE | E 26000 | Z I
          prepare p (timestamp, timestamp) as select $1, $2; execute p ('2024-02-29 10:00'::date, date '2024-03-01 10:00') => C PREPARE | T timestamp timestamp | D 2024-02-29 00:00:00 2024-03-01 00:00:00 | C SELECT 1 | Z I
          prepare p (numeric) as select $1; execute p (1.26::numeric(2, 1)) => C PREPARE | E 42601 at 59 | Z I
          prepare p (date) as select $1; execute p ('0000-01-01') => C PREPARE | E 22007 | Z I
          prepare p as select 1; prepare p as select 2 => C PREPARE | E 42P05 | Z I
          prepare p as select 1; discard all; execute p => C PREPARE | C DISCARD ALL | E 26000 | Z I
          declare c cursor for select 1              => E 25P01 | Z I
          """)
  void simpleQueries(String sql, String answer) throws IOException {
    assertThat(client.query(sql)).as(client.lastError).isEqualTo(answer);
  }

  @Test
  void aFailedTransactionTakesOnlyItsEndOrASavepoint() throws IOException {
    assertThat(client.query("begin; savepoint a; show nothing")).endsWith("E 42704 | Z E");
    assertThat(client.query("select 1")).isEqualTo("E 25P02 | Z E");
    assertThat(client.sync(parse("", "select 1"))).isEqualTo("E 25P02 | Z E");
    assertThat(client.query("rollback to savepoint a; show nothing"))
        .isEqualTo("C ROLLBACK | E 42704 | Z E");
    assertThat(client.query("commit")).isEqualTo("C ROLLBACK | Z I");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          select n from (values 1, 2, 3) t(n) where n > $2 and n <= $1 + 1 and n <> $2 => 1,1 => t int4 int4 | T int4 | 2 | D 2
          select n from (values 1, 2, 3) t(n) order by n limit $1::INTEGER offset $2 => 1,2 => t int8 int8 | T int4 | 2 | D 3
          select $1, date '2024-02-29' = $2, 1.5 < $3, not $4 => it's $1,2024-02-29 +08,2,off => t text date numeric bool | T varchar bool bool bool | 2 | D it's $1 t t t
          select $1::timestamptz, cast($2 as timestamp(3) with time zone) => 2024-03-01T01:00:00.000+08:00,2024-03-01 01:00-01 => t timestamptz timestamptz | T timestamp timestamp | 2 | D 2024-02-29 17:00:00 2024-03-01 02:00:00
          select timestamp '2024-02-29 09:00:00' < $1, date '2024-02-29' < $1 => 2024-02-29 10:00 => t timestamp | T bool bool | 2 | D t t
          select n from (values 1, 2) t(n) where n in (select m from (values (1, date '2024-02-29')) u(m, d) where d = $1) => 2024-02-29 +08 => t date | T int4 | 2 | D 1
          select $1::date, $2::numeric + 1, $3::int => 1582-10-10,1.25,7 => t date numeric int4 | T date numeric int4 | 2 | D 1582-10-10 2.25 7
          select date_trunc($1, date '2024-02-29'), date '2024-02-29' = $2 => month,2024-02-29 +08 => t text date | T timestamp bool | 2 | D 2024-02-01 00:00:00 t
          select to_char(date '2024-02-29', $1) => YYYY => t text | T varchar | 2 | D 2024
          select date_trunc($1::varchar, date '2024-02-29') => month => t text | T timestamp | 2 | D 2024-02-01 00:00:00
          select cast($1 as timestamp) => 2024-02-29T01:02:03.456Z => t timestamp | T timestamp | 2 | D 2024-02-29 01:02:03.456
          """)
  void parametersWithoutATypeGetThatOfTheirPlace(String sql, String values, String answer)
      throws IOException {
    assertThat(
            client.sync(
                parse("", sql), message('D', "S"), bind("", "", values.split(",")), execute("", 0)))
        .as(client.lastError)
        .isEqualTo("1 | " + answer + " | C SELECT 1 | Z I");
  }

  @Test
  void aParameterKeepsItsTypeWhateverItsValue() throws IOException {
    client.query("set time zone 'Asia/Tokyo'");
    client.sync(parse("s", "select $1 * 2, $2 / 2 = 2.5, $3, $4", 20, 1700, 1082, 1184));

    assertThat(
            client.sync(
                bind("", "s", "2000000000", "5", null, "2024-01-01 00:00:00+00"),
                message('D', "P"),
                execute("", 0)))
        .isEqualTo(
            "2 | T int8 bool date timestamp | D 4000000000 t NULL 2024-01-01 09:00:00 | C SELECT 1 | Z I");
    assertThat(client.sync(bind("", "s", "1.5", "5", null, null))).isEqualTo("E 22P02 | Z I");
    assertThat(client.sync(bind("", "s", "1", "5", "2024-02-30", null))).isEqualTo("E 22007 | Z I");
    assertThat(client.sync(bind("", "s", "1"))).isEqualTo("E 08P01 | Z I");
    assertThat(client.sync(parse("", "select $1, nope", 20), message('D', "S")))
        .isEqualTo("1 | E 42703 at 12 | Z I");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"order by $1, n desc", "order by ($1), n desc", "group by n, $1 order by n desc"})
  void aParameterIsNeverThePlaceOfAColumn(String clause) throws IOException {
    client.sync(parse("s", "select n from (values 1, 2) t(n) " + clause, 23));
    for (String value : List.of("1", "7")) {
      assertThat(client.sync(bind("", "s", value), execute("", 0)))
          .as(client.lastError)
          .isEqualTo("2 | D 2 | D 1 | C SELECT 2 | Z I");
    }
  }

  @Test
  void aDriverDoesNotRoundADecimalToTheScaleOfAnEarlierRun() throws Exception {
    try (Connection connection =
            fixture.jdbc("ADMIN", PostgresFixture.PASSWORD, "prepareThreshold=1");
        PreparedStatement product = connection.prepareStatement("select 3 * ?");
        PreparedStatement column = connection.prepareStatement("select n from t where false")) {
      for (String factor : List.of("1.5", "1.5", "1.255", "2")) {
        product.setBigDecimal(1, new BigDecimal(factor));
        ResultSet rows = product.executeQuery();
        assertThat(rows.next()).isTrue();
        assertThat(rows.getObject(1)).isEqualTo(new BigDecimal(factor).multiply(new BigDecimal(3)));
      }
      for (int scale : List.of(2, 2, 4)) {
        fixture.defineTable("decimal(9,%d)".formatted(scale));
        assertThat(column.executeQuery().getMetaData().getScale(1)).isEqualTo(scale);
      }
    }
  }

  @Test
  void savepointsKeepOnlySoManySettings() throws IOException {
    assertThat(client.query("begin; set jit = on;" + "savepoint a;".repeat(1000)))
        .endsWith("C SAVEPOINT | Z T");
    assertThat(client.query("set jit = 1; savepoint a; set jit = 2; savepoint a;".repeat(500)))
        .endsWith("C SET | E 54000 | Z E");
  }

  @Test
  void aDriverPreparesAgainWhenAStatementsColumnsHaveChanged() throws Exception {
    try (Connection connection =
            fixture.jdbc("ADMIN", PostgresFixture.PASSWORD, "prepareThreshold=1");
        PreparedStatement statement = connection.prepareStatement("select * from t where false")) {
      for (String type : List.of("int", "int", "date")) {
        fixture.defineTable(type);

        assertThat(statement.executeQuery().getMetaData().getColumnTypeName(1)).startsWith(type);
      }
    }
  }

  @Test
  void afterAnErrorAllIsSkippedUntilTheSync() throws IOException {
    assertThat(client.sync(bind("", "missing"), parse("s", THREE), execute("", 0)))
        .isEqualTo("E 26000 | Z I");
    assertThat(client.sync(parse("s", "select 1; select 2"))).isEqualTo("E 42601 at 11 | Z I");
    assertThat(client.sync(parse("s", ""), bind("", "s"), message('D', "P"), execute("", 0)))
        .isEqualTo("1 | 2 | n | I | Z I");
  }

  @Test
  void portalsAreReadInTurnsUntilTheirTransactionEnds() throws IOException {
    client.query("begin");
    assertThat(client.sync(parse("s", THREE), bind("a", "s"), bind("b", "s"), execute("a", 2)))
        .isEqualTo("1 | 2 | 2 | D 1 | D 2 | s | Z T");
    assertThat(client.sync(execute("b", 1), execute("a", 2), execute("a", 2)))
        .isEqualTo("D 1 | s | D 3 | C SELECT 1 | C SELECT 0 | Z T");
    client.query("commit");
    assertThat(client.sync(execute("b", 1))).isEqualTo("E 34000 | Z I");
  }

  @Test
  void onlyACursorWithHoldOutlivesItsTransaction() throws IOException {
    client.query(
        "begin; declare a cursor for %s; declare b cursor with hold for %1$s".formatted(THREE));
    assertThat(client.query("fetch 2 in a; move b; commit; fetch all from b"))
        .isEqualTo(
            "T int4 | D 1 | D 2 | C FETCH 2 | C MOVE 1 | C COMMIT | T int4 | D 2 | D 3 | C FETCH 2 | Z I");
    assertThat(client.query("fetch a")).isEqualTo("E 34000 | Z I");
    assertThat(client.query("fetch prior from b")).isEqualTo("E 55000 | Z I");
    assertThat(client.query("fetch b; close b; fetch b"))
        .isEqualTo("T int4 | C FETCH 0 | C CLOSE CURSOR | E 34000 | Z I");
  }

  @Test
  void anIdleCursorLetsItsQueryEndAndKeepsEveryRow() throws Exception {
    // Twice, since both together would not fit the disk that the server may use.
    for (int round = 0; round < 2; round++) {
      client.query("begin; declare c cursor for " + LARGE.formatted("x".repeat(70)));
      fixture.awaitRunning(0);

      assertThat(
              Splitter.on(" | ")
                  .splitToStream(client.query("fetch all c; commit"))
                  .filter(line -> line.startsWith("D "))
                  .map(line -> Integer.valueOf(line.split(" ")[1]))
                  .sorted()
                  .toList())
          .isEqualTo(IntStream.range(0, 40_000).boxed().toList());
    }
  }

  @Test
  void rowsThatFitNowhereEndInAnErrorAndNeverInSilence() throws Exception {
    client.query("declare c cursor with hold for " + LARGE.formatted("x".repeat(200)));
    fixture.awaitRunning(0);

    assertThat(client.query("move all c")).isEqualTo("E 53000 | Z I");
    assertThat(client.query("fetch c")).isEqualTo("E 34000 | Z I");
  }

  @Test
  void aQueryStopsAtACancelWithItsSecretATimeoutOrItsClientsEnd() throws Exception {
    client.send(message('Q', ENDLESS));
    fixture.awaitRunning(1);
    cancel(client.secret + 1);
    Thread.sleep(300);
    assertThat(fixture.kylin.queryService().running(Caller.OWNER)).hasSize(1);
    cancel(client.secret);
    assertThat(client.untilReady()).isEqualTo("E 57014 | Z I");
    fixture.awaitRunning(0);

    cancel(client.secret);
    assertThat(client.query(THREE)).endsWith("C SELECT 3 | Z I");
    assertThat(client.query("set statement_timeout = 1; " + ENDLESS))
        .isEqualTo("C SET | E 57014 | Z I");
    fixture.awaitRunning(0);

    client.send(parse("", ENDLESS), bind("", ""), execute("", 0), message('S'));
    fixture.awaitRunning(1);
    client.close();
    fixture.awaitRunning(0);
  }

  @Test
  void aChangeToItsUserCountsOnAnOpenConnection() throws Exception {
    fixture.addReader("bob", PostgresFixture.PASSWORD);
    try (RawClient bob = fixture.logIn("bob");
        RawClient other = fixture.logIn("bob")) {
      bob.query("declare c cursor with hold for " + THREE);
      fixture.users.revoke("bob", "sales");
      assertThat(bob.query("fetch c")).isEqualTo("E 42501 | Z I");
      assertThat(bob.query(THREE)).isEqualTo("E 3D000 | Z I");
      assertThat(bob.query("select relname from pg_class")).isEqualTo("E 3D000 | Z I");

      fixture.users.setPassword("bob", "another one");
      assertThat(bob.query("show jit")).isEqualTo("E 28000 | closed");
      fixture.users.remove("bob");
      assertThat(other.sync(parse("", THREE))).isEqualTo("E 28000 | closed");
    }
  }

  @Test
  void statementsPortalsAndMessagesHaveLimits() throws IOException {
    Stream<byte[]> statements = IntStream.range(0, 1001).mapToObj(i -> parse("s" + i, "show jit"));
    assertThat(client.sync(statements.toArray(byte[][]::new)))
        .isEqualTo("1 | ".repeat(1000) + "E 54000 | Z I");
    assertThat(
            client.sync(
                IntStream.range(0, 65).mapToObj(i -> bind("p" + i, "s0")).toArray(byte[][]::new)))
        .isEqualTo("2 | ".repeat(64) + "E 54000 | Z I");
    client.query("deallocate all");
    String large = "show jit" + " ".repeat(3_000_000);
    assertThat(client.sync(parse("a", large), parse("b", large))).isEqualTo("1 | E 54000 | Z I");

    assertThat(client.sync(parse("", "select $1, $1", 25), bind("", "", large), execute("", 0)))
        .isEqualTo("1 | 2 | E 54000 | Z I");

    client.send(new byte[] {'Q'}, Ints.toByteArray(5 << 20));
    assertThat(client.untilReady()).isEqualTo("E 08P01 | closed");
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2})
  void damagedMessagesGetRefusalsAndHarmNobodyElse(long seed) throws Exception {
    byte[] one = {0, 1, 0, 0, 0, 0, 0, 2, 0, 1};
    List<byte[]> session =
        List.of(
            message('Q', "begin; set a.b = E'\\n'; savepoint s; show a.b; prepare q (int) as"),
            parse("s", "show jit", 1700, 1114, 1009),
            message(
                'B',
                "p",
                "s",
                (short) 1,
                (short) 1,
                (short) 3,
                10,
                one,
                8,
                0,
                7,
                25,
                1,
                0,
                25,
                1,
                1,
                1,
                new byte[] {'a'},
                (short) 1,
                (short) 1),
            message('D', "Ss"),
            message('D', "Pp"),
            execute("p", 1),
            message('Q', "fetch 2 in p; execute s (1, 'a', null); close p"),
            message('C', "Ss"),
            message('H'),
            message('S'));
    List<byte[]> login =
        List.of(
            RawClient.startup("nobody"),
            message('p', "SCRAM-SHA-256", 13, "n,,n=,r=nonce".getBytes(UTF_8)),
            message('p', ("c=biws,r=nonce,p=" + "A".repeat(43) + "=").getBytes(UTF_8)));
    Random random = new Random(seed);
    Set<String> seen = new HashSet<>();
    for (int round = 0; round < 400; round++) {
      boolean stranger = round % 4 == 0;
      try (RawClient victim = stranger ? fixture.connect() : fixture.logIn("ann")) {
        victim.send(damaged(stranger ? login : session.subList(round % 2, session.size()), random));
        victim.socket.shutdownOutput();
        for (String next = victim.next(); !next.equals("closed"); next = victim.next()) {
          assertThat(next).as("round %s: %s", round, victim.lastError).doesNotContain("XX000");
          assertThat(stranger && next.startsWith("Z")).isFalse();
          seen.add(next);
        }
      }
    }

    assertThat(seen).contains("E 08P01", "E 22P03", "E 22021", "s");
    assertThat(client.query(THREE)).endsWith("C SELECT 3 | Z I");
  }

  /** Most often the length stays right, so that the fields are reached. */
  private static byte[] damaged(List<byte[]> messages, Random random) {
    byte[][] copies = messages.stream().map(byte[]::clone).toArray(byte[][]::new);
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      int index = random.nextInt(copies.length);
      byte[] target = copies[index];
      int at = random.nextInt(target.length);
      switch (random.nextInt(6)) {
        case 0 -> copies[index] = Arrays.copyOf(target, at + 1);
        case 1 -> copies[index] = copies[random.nextInt(copies.length)];
        case 2 -> target[at] = (byte) (random.nextBoolean() ? 0 : -1);
        default -> target[at] = (byte) random.nextInt();
      }
    }
    return Bytes.concat(copies);
  }

  private void cancel(int secret) throws IOException {
    try (RawClient other = fixture.connect()) {
      other.send(message('\0', 80_877_102, client.processId, secret));
      assertThat(other.next()).isEqualTo("closed");
    }
  }
}
