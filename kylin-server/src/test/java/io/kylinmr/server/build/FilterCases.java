package io.kylinmr.server.build;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Lists;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.job.Job;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.HiveDifference;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.filter.HiveFilters;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.source.hive.sql.FlatSelect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Filters and join keys on real Hive, held to what a query means by them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class FilterCases {
  private static final String COLUMNS =
      "id int, k int, l bigint, p decimal(9,2), x double, r float, s string, c char(4), num string, b boolean, dt date, ts timestamp";
  private static final String ROWS =
      """
      1|3|7|1.00|0.1|0.1|$|a|3|true|2024-01-31|2024-01-31 23:59:59
      2|4|-7|-2.55|1.5|1.5|$|ok|04|false|2024-02-01|2024-02-01 00:00:00
      3|-3|0|4.50|-2.25|-2|a_b|a |-2|true|2024-02-29|2024-02-29 11:30:00.25
      4|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N|\\N
      5|0|1|0.00|0|0|||0|false|2023-12-31|2023-12-31 12:00:00
      6|1|3|1.50|3|3|a |it's|1|true|2024-03-31|2024-03-01 00:00:01
      7|5|2|0.05|0.3|0.3|it's|$|5|\\N|2024-01-01|2024-01-01 13:00:00
      8|2|100|99.99|100|7|a.b|A|2|false|2024-02-02|2024-02-01 11:00:00
      9|7|9|3.33|1|1|a\\b|NA|7|true|2024-02-03|2024-02-03 01:02:03
      10|6|4|2.00|2|2|NA|a|6|true|2024-02-04|2024-02-04 01:02:03
      """;

  private static final Map<String, String> AS_A_BUILD = Map.of("hive.cbo.enable", "false");
  private static final Map<String, String> LENIENT =
      Map.of("hive.cbo.enable", "false", "hive.strict.checks.type.safety", "false");

  private Path folder;
  private CubeDefinition unfiltered;

  abstract Installation site();

  @BeforeAll
  void buildEveryRow(@TempDir Path folder) throws Exception {
    this.folder = folder;
    create("typed", COLUMNS, ROWS);
    String all = "'ID', 'K', 'L', 'P', 'X', 'R', 'S', 'C', 'NUM', 'B', 'DT', 'TS'";
    site()
        .define(
            "typed",
            "",
            "'dimensions': [%1$s], 'measures': ['COUNT(*)'], 'aggregation_groups': [{'includes': [%1$s], 'select_rule': {'mandatory_dims': [%1$s]}}]"
                .formatted(all),
            "typed");
    assertThat(site().build("typed", Map.of()).failure()).isNull();
    site()
        .define(
            "dated",
            ", 'partition_desc': {'partition_date_column': 'DT'}",
            "'dimensions': ['ID'], 'measures': ['COUNT(*)']",
            "typed");
    unfiltered = site().kylin().catalog().cube("dated").definition();
  }

  private void create(String table, String columns, String rows) throws Exception {
    Files.writeString(Files.createDirectories(folder.resolve(table)).resolve("rows"), rows);
    site()
        .hive(
            "CREATE EXTERNAL TABLE %s (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION '%s'"
                .formatted(table, columns, folder.resolve(table)));
  }

  private Model model(String filter) {
    Model plain = unfiltered.model();
    return new Model("m", "TYPED", plain.fact(), List.of(), filter, false, plain.partitioning());
  }

  /** The filter as a build gives it to Hive. */
  private String built(String filter) throws Exception {
    String sql =
        FlatSelect.of(
            site().kylin().hive(),
            unfiltered.over(model(filter)),
            List.of(new TimeRange(0, 86_400_000)),
            (model, condition, columns) ->
                "/*filter*/" + HiveFilters.write(model, condition, columns));
    return "(" + sql.substring(sql.indexOf("/*filter*/")).replace("/*filter*/", "");
  }

  /** For each condition, the rows that Hive keeps. */
  private List<List<String>> keptByHive(List<String> conditions, Map<String, String> settings)
      throws Exception {
    List<List<String>> kept = new ArrayList<>();
    for (List<String> some : Lists.partition(conditions, 50)) {
      String sql =
          some.stream()
              .map("CASE WHEN %s THEN id END"::formatted)
              .collect(joining(",\n", "SELECT ", " FROM typed"));
      List<List<String>> rows = site().kylin().hive().run(sql, settings).rows();
      for (int i = 0; i < some.size(); i++) {
        int column = i;
        kept.add(rows.stream().flatMap(row -> Stream.ofNullable(row.get(column))).toList());
      }
    }
    return kept;
  }

  private List<String> answer(String sql) throws Exception {
    return site().kylin().queries().execute(QueryRequest.of("test", sql)).rows().stream()
        .map(row -> String.join(" ", row.stream().map(String::valueOf).toList()))
        .toList();
  }

  private List<String> keptByQuery(String condition) throws Exception {
    return answer("SELECT ID FROM TYPED WHERE " + condition + " ORDER BY ID");
  }

  @Test
  void seededFiltersKeepTheRowsThatAQueryKeeps() throws Exception {
    long seed = Long.getLong("filters.seed", 1);
    RandomFilters random = new RandomFilters(seed);
    List<String> filters =
        Stream.concat(
                Stream.of(
                    "1 <> NULLIF(3, 3)",
                    "K = 3 OR NULL",
                    "R = 0.1",
                    "C = 'a '",
                    "NUM > 3.5",
                    "OCTET_LENGTH(S) = 2"),
                Stream.generate(random::next).limit(Integer.getInteger("filters.count", 40)))
            .toList();
    List<String> written = new ArrayList<>();
    for (String filter : filters) {
      written.add(built(filter));
    }
    List<String> alike =
        filters.stream().filter(any -> HiveDifference.in(model(any), List.of()).isEmpty()).toList();
    List<List<String>> byBuild = keptByHive(written, AS_A_BUILD);
    List<List<String>> byFirstRelease = keptByHive(alike, LENIENT);

    SoftAssertions all = new SoftAssertions();
    for (int i = 0; i < filters.size(); i++) {
      String filter = filters.get(i);
      List<String> expected = keptByQuery(filter);
      all.assertThat(byBuild.get(i)).as("seed %d: %s", seed, filter).isEqualTo(expected);
      if (alike.contains(filter)) {
        all.assertThat(byFirstRelease.get(alike.indexOf(filter)))
            .as("seed %d, as Hive reads it: %s", seed, filter)
            .isEqualTo(expected);
      }
    }
    all.assertAll();
    assertThat(alike).isNotEmpty().hasSizeLessThan(filters.size());
  }

  @Test
  void whatOnlyHiveCanSpellKeepsHivesRows() throws Exception {
    List<String> filters =
        """
        `k` == 3 OR s = "a_b" OR s = 'it\\'s' OR s = 'a' '.b' OR s = '\\u0024'
        s LIKE 'a\\_%' OR s LIKE '%\\\\b'
        s LIKE ANY ('a%', '_') AND s NOT LIKE ALL ('%b', 'a%')
        s RLIKE '^a\\\\W' AND c NOT REGEXP 'A'
        k DIV 2 = 1 OR l & 1 = 0 AND ~k ^ 1 < -2 OR k | 8 = 13
        k <=> NULL OR k != 3L AND p > 1.5BD AND x < 1e2 AND x <> 2D
        NOT k = 3 IS NULL
        (k, s) IN ((3, '$'), (5, "it's"))
        split(s, '[._]')[1] = 'b' AND size(split(s, 'x')) = 1
        array_contains(array(1, 2, 3), k) OR map('$', 1, 'NA', 2)[s] = 2
        concat_ws('-', array(s, num)) = '$-3'
        pmod(k, 3) = 0 AND bround(p) <> 1 AND log(2, 8) > 2 AND shiftleft(k, 1) < 7
        datediff(dt, '2024-02-01') > 0 AND date_add(dt, k + 1) < date_sub(DATE '2024-03-01', 2)
        date_format(ts, 'yyyyMM') = '202402' AND trunc(dt, 'MM') = '2024-02-01'
        from_unixtime(unix_timestamp(ts), 'HH') < 12 AND weekofyear(dt) = 5
        date_sub(dt, day(dt) - 1) = '2024-02-01' AND add_months(dt, -month(dt)) < '2023-12-03'
        array_contains(array(1, 3), month(dt)) AND from_unixtime(l + 4000000000) > '2096'
        to_date(ts) = dt AND day(dt) = 1 AND add_months(dt, 1) > '2024-02-01'
        year(CAST(dt AS string)) = 2024 AND month(string(dt)) = 2 AND substr(dt, 9) > '02'
        dt > DATE '2024-03-31' - 60 days AND ts < ts + INTERVAL (k) HOUR
        ts - dt > INTERVAL '11' HOUR AND dt - DATE '2024-01-01' < INTERVAL '100' DAY
        dt BETWEEN '2024-02-01' AND current_date() AND ts >= '2024-02-02'
        extract(hour FROM ts) = 11 AND floor(ts TO day) = TIMESTAMP '2024-02-01 00:00:00'
        lpad(num, abs(k) + 1, '0') = '0003' OR instr(s, 'b') = 3 AND locate('.', s) = 0
        regexp_extract(s, '(.)_', 1) = 'a' OR nvl(s, 'none') = 'none' OR lcase(s) = 'na'
        trim(LEADING 'a' FROM s) = '_b' OR trim(BOTH FROM s) = 'a' OR initcap(s) = 'Na'
        CASE k WHEN 3 THEN b WHEN 4 THEN NOT b ELSE isnull(b) END
        int(num) = 4 OR num = 7 OR num IN (1, 2) OR k = '3'
        c = 'a' AND length(c) = 1 AND concat(c, '.') = 'a.' AND c LIKE '_'
        CAST(b AS int) + int(k > 3) = 2 OR CAST(b AS decimal(3,1)) = 0
        if(b, dt, '2024-02-02') > '2024-02-01' AND if(k > 3, s, 0) <> '$'
        greatest(dt, '2024-02-01') = dt AND least(ts, '2024-02-03') < '2024-02-02'
        1 = 1 AND k IN (%s)
        """
            .replace(
                "(%s)",
                IntStream.range(5, 2000).mapToObj("%s"::formatted).collect(joining(", ", "(", ")")))
            .lines()
            .toList();
    List<String> written = new ArrayList<>();
    for (String filter : filters) {
      written.add(built(filter));
    }
    List<List<String>> expected = keptByHive(filters, AS_A_BUILD);
    List<List<String>> found = keptByHive(written, AS_A_BUILD);

    SoftAssertions all = new SoftAssertions();
    for (int i = 0; i < filters.size(); i++) {
      all.assertThat(found.get(i)).as(filters.get(i)).isNotEmpty().isEqualTo(expected.get(i));
    }
    all.assertAll();
  }

  private static String filterField(String filter) {
    return ", 'filter_condition': " + new TextNode(filter).toString().replace("'", "\\u0027");
  }

  /** On a table of its own, so that no other cube answers for it. */
  private Job build(String name, String filter, String cubeFields) throws Exception {
    create(name, COLUMNS, ROWS);
    site()
        .define(
            name,
            filterField(filter),
            "'dimensions': ['ID'], 'measures': ['COUNT(*)']" + cubeFields,
            name);
    return site().build(name, Map.of());
  }

  @Test
  void theQuerysDivisionAndTheCubesNullsDecide() throws Exception {
    String filter = "(S = '$' OR S > 'A') AND K / 2 > 1 AND S <> 'ok'";

    Job job = build("halved", filter, ", 'null_string': ['NA']");

    assertThat(job.warnings()).containsExactly("The model's filter left out 7 of 10 rows.");
    assertThat(answer("SELECT ID FROM HALVED WHERE " + filter + " ORDER BY ID"))
        .containsExactly("2", "7", "9");
  }

  @Test
  void aRowOnWhichTheFilterFailsFailsTheBuild() throws Exception {
    Job job = build("divided", "L / K > 1", "");

    assertThat(job.status()).isEqualTo(Status.ERROR);
    assertThat(job.failure().message()).contains("model 'divided'", "division by zero");
  }

  @Test
  void aFilterSparesPartitionsAndKnowsItsSegmentsBounds() throws Exception {
    site()
        .hive(
            """
            CREATE TABLE daily (id int, loaded date) PARTITIONED BY (dt date, zone string) STORED AS ORC;
            INSERT INTO daily PARTITION (dt, zone) VALUES (1, '2024-01-01', '2024-01-01', '7'),
              (2, '2024-01-09', '2024-01-01', '7'), (3, '2024-01-01', '2024-01-01', '1'),
              (4, '2024-01-01', NULL, '7'), (5, '2024-01-01', '2024-01-01', NULL)
            """);
    String location =
        site().kylin().hive().describe(TableName.parse("daily")).orElseThrow().location();
    Files.writeString(
        Path.of(URI.create(location)).resolve("dt=2024-01-01/zone=1/damaged"), "no ORC");
    site()
        .define(
            "daily",
            filterField("ZONE > '5' AND ZONE < 8 AND LOADED < '${END_DATE}'")
                + ", 'filter_implicit': true, 'partition_desc': {'partition_date_column': 'DT'}",
            "'dimensions': ['ID'], 'measures': ['COUNT(*)']",
            "daily");

    Job job =
        site()
            .build(new BuildRequest("daily", "2024-01-01", "2024-01-02", false, Map.of(), "ADMIN"));

    assertThat(job.failure()).isNull();
    assertThat(job.warnings()).contains("The model's filter left out 1 of 2 rows.");
    assertThat(answer("SELECT ID FROM DAILY ORDER BY ID")).containsExactly("1", "4");
  }

  @Test
  void aBuildRefusesKeysThatAChangedTableNoLongerMatches() throws Exception {
    create("visits", "d date", "2024-01-05\n");
    create("days", "id date", "2024-01-05\n");
    site()
        .define(
            "visits",
            ", 'lookups': [{'table': 'DEFAULT.DAYS', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['D']}}]",
            "'dimensions': ['D'], 'measures': ['COUNT(*)']",
            "visits",
            "days");
    site().hive("DROP TABLE days");
    create("days", "id int", "20240105\n");
    site().kylin().tables().load("test", List.of(TableName.parse("days")));

    assertThat(site().build("visits", Map.of()).failure().message())
        .contains("VISITS.D is date and DAYS.ID is integer");
  }

  @Test
  void applyRefusesADateThatIsNone() {
    assertThatThrownBy(() -> build("dotted", "DT >= '01.02.2024'", ""))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("filter_condition", "01.02.2024");
  }

  @Test
  void textKeysMatchAsInAQueryAndAreFoundAgain() throws Exception {
    create(
        "keyed",
        "n bigint, d string",
        "9007199254740992|2024-1-5\n9007199254740993|2024-01-06\n9007199254740997|x\n7| 2024-01-05\n");
    create(
        "by_text",
        "id string, name string",
        "9007199254740992|a\n9007199254740993|b\n9007199254740996|c\n007|d\n");
    create("by_day", "id date, label string", "2024-01-05|fifth\n");
    String join =
        "{'table': 'DEFAULT.%s', 'join': {'type': '%s', 'primary_key': ['ID'], 'foreign_key': ['%s']}}";
    site()
        .define(
            "keyed",
            ", 'lookups': [%s, %s]"
                .formatted(
                    join.formatted("BY_TEXT", "inner", "N"), join.formatted("BY_DAY", "left", "D")),
            "'dimensions': [{'table': 'BY_TEXT', 'derived': ['NAME']}, {'table': 'BY_DAY', 'derived': ['LABEL']}], 'measures': ['COUNT(*)']",
            "keyed",
            "by_text",
            "by_day");

    assertThat(site().build("keyed", Map.of()).warnings())
        .containsExactly("The inner join to BY_TEXT dropped 1 row that had no match.");
    assertThat(
            answer(
                "SELECT NAME, LABEL FROM KEYED JOIN BY_TEXT T ON N = T.ID LEFT JOIN BY_DAY Y ON D = Y.ID ORDER BY NAME"))
        .containsExactly("a fifth", "b null", "d fifth");
  }
}
