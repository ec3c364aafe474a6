package io.kylinmr.source.hive.flat;

import static io.kylinmr.source.hive.flat.Fixtures.declared;
import static io.kylinmr.source.hive.flat.Fixtures.ref;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterCheckTest {
  private static final Table SALES = declared("db.sales", "ID int", "S string", "DAY date");
  private static final Table SHOPS = declared("db.shops", "ID int", "TOWN string");

  private static Model model(String filter) {
    return Fixtures.model(
        SALES,
        filter,
        Fixtures.join(Join.Type.INNER, Join.Kind.LOOKUP, "L", SHOPS, ref("F", SALES, "ID")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          id = 1 or l.id = 2 -- why                 => (`f`.`id` = 1 or `l`.`id` = 2)
          (id+1)*2 > 3 AND (town='a;b' and true)    => (( `f`.`id` + 1 ) * 2 > 3) & (`l`.`town` = 'a;b') & (true)
          (id = 1 OR id = 2) AND NOT (id = 3 AND s = '') => (( `f`.`id` = 1 OR `f`.`id` = 2 )) & (NOT ( `f`.`id` = 3 AND `f`.`s` = '' ))
          id not between 1 and 2 and db.shops.id<>0 => (`f`.`id` not between 1 and 2) & (`l`.`id` <> 0)
          `F`.`day` >= DATE '2024-01-01' - INTERVAL '1' DAY => (`f`.`day` >= DATE '2024-01-01' - INTERVAL '1' DAY)
          year(day) in (1, 2) /* x */ and s is not null => (year ( `f`.`day` ) in ( 1 , 2 )) & (`f`.`s` is not null)
          case when s like 'a%' then cast(s as int) end != 1 => (case when `f`.`s` like 'a%' then cast ( `f`.`s` as int ) end != 1)
          trim(s) is distinct from "reflect(x)"     => (trim ( `f`.`s` ) is distinct from "reflect(x)")
          extract(month from day) = 1               => (extract ( month from `f`.`day` ) = 1)
          """)
  void aFilterIsWrittenAnewWithItsColumnsResolved(String filter, String conditions) {
    assertThat(
            FilterParser.parse(model(filter), Untimed.WHOLE).stream()
                .map(Condition::sql)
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
          s = 'open                                      => is not one Hive SQL expression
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
          """)
  void anythingButOneHarmlessExpressionIsRefused(String filter, String reason) {
    assertThatThrownBy(() -> FilterCheck.check(model(filter)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("filter_condition of model 'm'", reason);
  }

  @Test
  void endlessNestingIsRefused() {
    String filter = "(".repeat(50_000) + "id = 1" + ")".repeat(50_000);

    assertThatThrownBy(() -> FilterCheck.check(model(filter)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("nested too deeply");
  }
}
