package io.kylinmr.server.build;

import static io.kylinmr.server.build.UntidyRows.FAILS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.query.filter.FilterFormulas;
import io.kylinmr.query.filter.FilterRex;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The mappers' formulas give the values that the query engine's own code gives. */
class FormulaTest {
  private static final long SEED = Long.getLong("filters.seed", 1);

  private final UntidyRows rows = new UntidyRows(SEED);
  private final FilterFormulas formulas = new FilterFormulas();
  private final Expressions engine = new Expressions();

  private Formula formula(String expression) {
    return formulas.formula(rows.model(""), rows.parse(expression));
  }

  @Test
  void seededExpressionsHaveAQuerysValues() {
    RandomFilters random = RandomFilters.thatMayFail(SEED);
    int count = Integer.getInteger("filters.count", 100);
    List<String> differences = new ArrayList<>();
    int compared = 0;
    for (int i = 0; i < count; i++) {
      String expression = i % 2 == 0 ? random.next() : random.nextValue();
      try {
        compared += compare(expression, differences);
      } catch (NoFormulaException | InvalidInputException e) {
        // It is left to Hive, or has a constant that fails.
      }
    }
    assertThat(differences).as("seed " + SEED).isEmpty();
    assertThat(compared).isGreaterThan(count * UntidyRows.COUNT / 2);
  }

  /** Which rows fail is held to Hive's SQL, in {@link MapperFilterCases}. */
  private int compare(String expression, List<String> differences) {
    List<Object> found = rows.evaluate(formula(expression));
    Expression parsed = rows.parse(expression);
    FilterRex query = FilterRex.of(rows.model(""), parsed, engine);
    List<ColumnRef> inputs = query.inputs().stream().map(it -> it.columns().get(0)).toList();
    List<RelDataType> types = inputs.stream().map(it -> query.rex().types().of(it.type())).toList();
    Function<Object[], Object> code = engine.compile(query.written(), types);
    RelDataType type = query.written().getType();
    int compared = 0;
    for (int row = 0; row < UntidyRows.COUNT; row++) {
      Object[] values = new Object[inputs.size()];
      for (int i = 0; i < values.length; i++) {
        ColumnVector column = rows.column(inputs.get(i).name());
        values[i] = CalciteValues.of(column.get(row), types.get(i));
      }
      String expected;
      try {
        expected = CalciteValues.toText(code.apply(values), type);
      } catch (RuntimeException e) {
        continue;
      }
      if (!FAILS.equals(found.get(row))) {
        compared++;
        String text = CalciteValues.toText(CalciteValues.of(found.get(row), type), type);
        if (!Objects.equals(text, expected)) {
          differences.add(
              "%s is %s, not %s, for %s%n".formatted(expression, text, expected, rows.show(row)));
          break;
        }
      }
    }
    return compared;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "100 / K > 1; K <> 0 AND 100 / K > 1",
        "100 % K > 1; K = 0 OR 100 % K > 1",
        "K + 1 > 0; CASE WHEN K < 1000 THEN K + 1 > 0 END",
        "ABS(L) > 0; IF(L > -9, ABS(L), 0) > 0",
        "NUM > 0; NUM RLIKE \"^[0-9]{1,9}$\" AND NUM > 0",
        "DS > DT; DS IN (\"2024-02-01\", \"2024-02-29\") AND DS > DT"
      })
  void aGuardedRowDoesNotFail(String unguarded, String guarded) {
    assertThat(rows.evaluate(formula(unguarded))).contains(FAILS);
    assertThat(rows.evaluate(formula(guarded))).doesNotContain(FAILS).contains(true, false);
  }

  @Test
  void likeDoesNotTryEveryWayToMatch() {
    rows.column("S").set(0, "a".repeat(5000));
    assertThat(rows.evaluate(formula("S LIKE '" + "%a".repeat(200) + "%b'")).get(0))
        .isEqualTo(false);
  }

  @Test
  void aLongListIsOnePart() {
    String list =
        IntStream.range(2, 3000).mapToObj(Integer::toString).collect(Collectors.joining(", "));
    assertThat(formula("K NOT IN (" + list + ")").parts()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"SQRT(X) > 1", "date_format(TS, 'yyyy') = S", "DT < CURRENT_DATE", "year(DS) = 1"})
  void whatIsNotCertainIsLeftToHive(String filter) {
    assertThat(rows.parse(filter).type()).isEqualTo(Family.BOOLEAN);
    assertThatThrownBy(() -> formula(filter)).isInstanceOf(NoFormulaException.class);
  }
}
