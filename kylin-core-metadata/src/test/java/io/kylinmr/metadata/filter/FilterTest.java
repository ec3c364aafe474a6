package io.kylinmr.metadata.filter;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
  private static final Table SALES = table("db.sales", "ID int", "S string", "DAY date");
  private static final Table SHOPS = table("db.shops", "ID int", "TOWN string");

  private static Table table(String name, String... columns) {
    return new Table(
        TableName.parse(name),
        Stream.of(columns)
            .map(column -> column.split(" "))
            .map(parts -> new Column(parts[0], DataType.parse(parts[1])))
            .toList(),
        false);
  }

  private static Model model(String filter) {
    DataType key = DataType.parse("int");
    Join shops =
        new Join(
            "L",
            SHOPS,
            Join.Kind.LOOKUP,
            Join.Type.INNER,
            List.of(new ColumnRef("L", "ID", key)),
            List.of(new ColumnRef("F", "ID", key)));
    return new Model("m", "F", SALES, List.of(shops), filter, false, null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '@',
      textBlock =
          """
          id == 1 or l.id != 2 -- why               => ((F.ID = 1) OR (L.ID <> 2))
          (id+1)*2 > 3 AND (town='a;b' and true)    => (((F.ID + 1) * 2) > 3) & (L.TOWN = 'a;b') & TRUE
          id not between 1 and 2 and db.shops.id<>0 => (NOT (F.ID BETWEEN 1 AND 2)) & (L.ID <> 0)
          `F`.`day` >= DATE '2024-01-01' - 100 days => (F.DAY >= (DATE '2024-01-01' - INTERVAL '100' DAY(3)))
          year(day) in (1, 2) /* x */ and ! s is null => (YEAR(F.DAY) IN (1, 2)) & (NOT (F.S IS NULL))
          trim(s) <=> "reflect(x)"                  => (TRIM(F.S) IS NOT DISTINCT FROM 'reflect(x)')
          s in ('it\\'s', 'it''s', "a" 'b', '\\u0041\\101\\q') => (F.S IN ('it''s', 'it''s', 'ab', 'AAq'))
          s like 'a\\_\\\\b%'                       => (F.S LIKE 'a\\_\\\\b%' ESCAPE '\\')
          id | 1 & 2 + 3 * -4 ^ 5 > 2L              => ((F.ID | (1 & (2 + (3 * ((- 4) ^ 5))))) > CAST(2 AS BIGINT))
          split(s, '?')[0] rlike cast(id as string) => `RLIKE`(`SPLIT`(F.S, '?')[0], CAST(F.ID AS VARCHAR))
          """)
  void hivesSpellingBecomesAQuerysWithItsColumnsResolved(String filter, String conditions) {
    assertThat(
            Filter.of(model(filter)).conditions().stream()
                .map(Expression::show)
                .collect(joining(" & ")))
        .isEqualTo(conditions);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          id = 1; DROP TABLE db.sales                    => is not one Hive SQL expression
          id = 1) OR (1 = 1                              => is not one Hive SQL expression
          s = 'open                                      => a quote is not closed
          id = 1 /* open /* again                        => a comment is not closed
          id =                                           => a value was expected
          id = 1 UNION ALL SELECT 1 FROM other           => goes on after
          id = 1 LIMIT 1                                 => goes on after
          id = 1 GROUP BY id                             => goes on after
          id IN (SELECT id FROM other)                   => subquery
          EXISTS (SELECT 1 FROM other)                   => subquery
          id > (SELECT max(id) FROM other)               => subquery
          id > ALL (SELECT id FROM other)                => subquery
          reflect('java.lang.Math', 'abs', id) = 1       => calls reflect
          upper(`JAVA_METHOD`('java.lang.Math', 'abs', id)) = 1 => calls JAVA_METHOD
          in_file(s, 'words.txt')                        => calls in_file
          xpath_string(s, 'a') = ''                      => calls xpath_string
          db.upper(s) = ''                               => calls db.upper
          rand() < 0.5                                   => calls rand
          count(*) > 1                                   => aggregates
          s = '${env:HOME}'                              => variable
          day >= '${START_DATE}'                         => partition column
          other.id = 1                                   => uses other.id
          INPUT__FILE__NAME = ''                         => uses INPUT__FILE__NAME
          id + 1                                         => a value where a condition belongs
          day >= 2024-02-01                              => 2024-02-01 without quotes
          s >= 2024-2-1                                  => 2024-2-1 without quotes
          id >= 01/02/2024                               => 01/02/2024 without quotes
          day >= 2024 - 02 - 01                          => with a number
          day between 20240101 and 20240201              => with a number
          day = DATE 'soon'                              => no DATE
          """)
  void anythingButOneHarmlessConditionIsRefused(String filter, String reason) {
    assertThatThrownBy(() -> Filter.of(model(filter)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("filter_condition of model 'm'", reason);
  }

  @Test
  void endlessNestingIsRefused() {
    for (String filter :
        List.of(
            "(".repeat(50_000) + "id = 1" + ")".repeat(50_000),
            "id = 1" + " + 1".repeat(50_000),
            "(".repeat(70) + "id" + (" + 1".repeat(70) + ")").repeat(70) + " > 0",
            "(".repeat(40) + "s" + " like any ('a', 'b'))".repeat(40),
            "'" + "a".repeat(400_000) + "' like any (s" + ", s".repeat(100_000) + ")",
            "not ".repeat(50_000) + "true")) {
      assertThatThrownBy(() -> Filter.of(model(filter)))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("nested too deeply");
    }
  }

  @Test
  void longListsAndTextsAreRead() {
    String filter =
        "id in (0" + ", 1 + 1".repeat(20_000) + ") and s <> '" + "a\\n".repeat(100_000) + "'";

    assertThat(Filter.of(model(filter)).conditions()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          id > 1 and (s like 'a\\_%' or town in ("x", 'y')) and day >= '2024-01-01' => []
          year(day) = 2024 and s >= 20240101 and substr(s, -2) rlike 'a'            => []
          id / 2 > 1                                 => [INTEGER_DIVISION]
          pmod(id / 2.0, 2) > 1                      => [DECIMAL_DIVISION]
          s > 1.5                                    => [CONVERSION]
          day >= '2024/02/01'                        => [CONVERSION]
          day < '2024-02-01 12:00:00'                => [CONVERSION]
          cast('2024-02-01 12:30' as timestamp) > day => [CONVERSION]
          day + interval '25' hour > day             => [CONVERSION]
          substring(s, -2) = 'ab'                    => [FUNCTION]
          s = 'it''s'                                => [TEXT_RULES]
          """)
  void theFiltersThatHiveWouldReadOtherwiseAreKnown(String filter, String differences) {
    assertThat(HiveDifference.in(model(filter), List.of())).hasToString(differences);
  }

  @Test
  void nullStringsMatterOnlyToAFilterOnText() {
    assertThat(HiveDifference.in(model("id > 1"), List.of("NA"))).isEmpty();
    assertThat(HiveDifference.in(model("s <> 'a'"), List.of("NA")))
        .containsExactly(HiveDifference.NULL_STRINGS);
  }
}
