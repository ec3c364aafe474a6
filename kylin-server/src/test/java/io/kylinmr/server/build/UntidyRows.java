package io.kylinmr.server.build;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.expression.Evaluator;
import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded rows for {@link RandomFilters}, with values at the edges of their types. */
final class UntidyRows {
  static final String FAILS = "fails";
  static final int COUNT = 40;

  private static final List<String[]> COLUMNS =
      """
      K int: 0|1|3|-3|7|46341|2147483647|-2147483648
      L bigint: 0|2|-7|100|3037000500|9007199254740993|9223372036854775807|-9223372036854775808
      P decimal(9,2): 0.00|1.50|-2.55|0.05|-0.50|3.00|9999999.99
      W decimal(24,4): 0|1.5|-0.0005|99.9950|922337203685477.5808|-12345678901234567890.1234
      X double: 0|0.1|1.5|-2.25|3|1e10|-1e300
      R float: 0|0.1|1.5|-2|16777216
      S string: |a|a |A| a|ok|a_b|a.b|a%b|it's|$|banana|żółć|ß|日本語|😀a|ﬁ
      C char(4): |a|ok|A|$|żó
      NUM string: 0|3|04|-2| 7 |+5|1.5|-.5|7.|1.005|1e2|2147483648|99999999999999999999||x|-|1 2
      DS string: 2024-02-01|2024-02-29| 2024-01-31 |2023-02-29|2024-13-01|2024-02-01 11:30:00|2024-02-01 11:30:00.25|
      B boolean: true|false
      DT date: 2024-01-31|2024-02-01|2024-02-29|2023-12-31|1969-12-31|1582-10-10|0200-03-01|9000-12-31
      TS timestamp: 2024-01-31 23:59:59|2024-02-01 00:00:00|2024-02-29 11:30:00.25|1969-12-30 12:00:00.5|1500-03-01 01:02:03
      """
          .lines()
          .map(line -> line.split(":? ", 3))
          .toList();

  private final List<List<String>> texts = new ArrayList<>();
  private final Table table;
  private final RowBatch batch;

  UntidyRows(long seed) {
    List<Column> columns = new ArrayList<>(List.of(new Column("ID", DataType.BIGINT)));
    COLUMNS.forEach(column -> columns.add(new Column(column[0], DataType.parse(column[1]))));
    table = new Table(TableName.parse("untidy"), columns, false);
    batch = new RowBatch(columns.stream().map(Column::type).toList());
    Random random = new Random(seed);
    for (int id = 0; id < COUNT; id++) {
      List<String> row = new ArrayList<>(List.of(Integer.toString(id)));
      for (String[] column : COLUMNS) {
        String[] values = column[2].split("\\|", -1);
        row.add(random.nextInt(8) == 0 ? null : values[random.nextInt(values.length)]);
      }
      texts.add(row);
      batch.add(
          IntStream.range(0, row.size())
              .mapToObj(i -> row.get(i) == null ? null : parse(row.get(i), columns.get(i).type()))
              .toList());
    }
  }

  private static Object parse(String text, DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INTEGER, BIGINT, DECIMAL -> new BigDecimal(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T'));
      default -> text;
    };
  }

  static String columnsInHive() {
    return COLUMNS.stream()
        .map(it -> it[0] + " " + it[1])
        .collect(joining(", ", "id bigint, ", ""));
  }

  String lines() {
    return texts.stream()
        .map(row -> row.stream().map(it -> Objects.toString(it, "\\N")).collect(joining("|")))
        .collect(joining("\n"));
  }

  Model model(String filter) {
    return new Model("m", "UNTIDY", table, List.of(), filter, false, null);
  }

  /** Any expression, not only a condition. */
  Expression parse(String expression) {
    return Filter.of(model("(" + expression + ") IS NULL")).conditions().get(0).operands().get(0);
  }

  ColumnVector column(String name) {
    return batch.column(table.columns().indexOf(table.column(name).orElseThrow()));
  }

  /** The value for each row, or {@link #FAILS}. The rows that do not fail go through together. */
  List<Object> evaluate(Formula formula) {
    RowBatch some = new RowBatch(table.columns().stream().map(Column::type).toList());
    Evaluator evaluator =
        new Evaluator(
            formula,
            column -> some.column(table.columns().indexOf(table.column(column.name()).get())),
            ArithmeticException::new);
    Object[] values = new Object[COUNT];
    List<Integer> good = new ArrayList<>();
    for (int row = 0; row < COUNT; row++) {
      load(List.of(row), some);
      try {
        evaluator.evaluate(1);
        good.add(row);
      } catch (ArithmeticException e) {
        values[row] = FAILS;
      }
    }
    load(good, some);
    ColumnVector results = evaluator.evaluate(good.size());
    IntStream.range(0, good.size()).forEach(i -> values[good.get(i)] = results.get(i));
    return Arrays.asList(values);
  }

  private void load(List<Integer> rows, RowBatch into) {
    into.setSize(0);
    for (int row : rows) {
      into.add(
          IntStream.range(0, batch.columnCount()).mapToObj(i -> batch.column(i).get(row)).toList());
    }
  }

  String show(int row) {
    return texts.get(row).toString();
  }
}
