package io.kylinmr.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.ModelReader;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.filter.DefinitionSql;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What applying says of computed columns, and of measures over expressions. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ComputedDefinitionsTest {
  private static final String MODEL =
      """
      {'name': '%s', 'fact_table': 'F', 'computed_columns': [%s],
       'lookups': [{'table': 'L', 'join': {'type': 'left', 'primary_key': ['L.ID'], 'foreign_key': ['K']}}]}
      """;

  private Shop shop;

  @BeforeAll
  void open(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
    shop.warehouse.sql(
        "create table f (k int, price decimal(9,2), qty int, d date); create table l (id int, name varchar)");
  }

  @AfterAll
  void close() throws Exception {
    shop.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      'PRISE * QTY' | expression: No table of the model has a column 'PRISE'. Did you mean 'PRICE'?
      'X.PRICE * 2' | The model has no table 'X'
      'SUM(PRICE) / 2' | It has an aggregate or a window function
      'RANK() OVER (ORDER BY K)' | It has an aggregate or a window function
      'PRICE * RAND()' | It uses RAND, so it would give the same row another value each time
      'D < CURRENT_DATE' | It uses CURRENT_DATE
      '(SELECT 1) + QTY' | It has a subquery
      'QTY + ?' | It has a parameter
      '*' | This must be one expression
      'QTY FROM L' | This must be one expression
      'QTY + 1 AS N' | This must be one expression
      'QTY +' | Expected an expression, but found the end
      '1 + 2' | Its value depends on no column
      'SIN(QTY)' | A build cannot compute SIN
      'D * D' | Cannot apply '*'
      'QTY + 1 / 0' | by zero
      'C + 1' | It is computed from itself: C uses C.
      'B + 1'}, {'columnName': 'B', 'expression': 'C * 2' | It is computed from itself: C uses B uses C.
      'QTY + 1'}, {'columnName': 'c', 'expression': 'QTY' | Two computed columns are named C
      'QTY + 1'}, {'columnName': 'Price', 'expression': 'QTY' | The table DEFAULT.F has a column PRICE already
      'PRICE * QTY', 'datatype': 'bigint' | datatype: The expression is decimal(19,2), which is not bigint
      'UPPER(NAME)', 'datatype': 'date' | datatype: The expression is text, which is not date
      'QTY + 1', 'datatype': 'number' | 'number' is not a type
      'QTY + ID', 'tableAlias': 'L' | A computed column of L can use only that table's columns, and not F.QTY
      'QTY + 1', 'tableAlias': 'M' | tableAlias: The model has no table 'M'
      """)
  void aFaultyColumnIsRefused(String rest, String message) {
    String model = MODEL.formatted("m", "{'columnName': 'C', 'expression': " + rest + "}");
    assertThatThrownBy(() -> shop.warehouse.define(model))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      'K' | 'SUM(PRICE * QTI)' | measures[0]: No table of the model has a column 'QTI'. Did you mean 'QTY'?
      'K' | 'SUM(PRICE) / SUM(QTY)' | is not a measure. Write one function
      'K' | 'SUM(MAX(QTY))' | It has an aggregate
      'K' | 'SUM(QTY > 1)' | SUM needs a number, but QTY > 1 is boolean
      'K' | 'SUM(QTY + 1)', 'SUM(QTY+1)' | Two measures are named SUM_QTY_1_
      'YEAR(D)' | 'SUM(QTY)' | Name it in the model's computed_columns
      {'table': 'L', 'derived': ['LOUD']} | 'SUM(QTY)' | L.LOUD is computed, so no snapshot has it
      """)
  void aFaultyCubeIsRefused(String dimension, String measures, String message) {
    assertThatThrownBy(
            () ->
                shop.warehouse.define(
                    MODEL.formatted(
                        "m",
                        "{'columnName': 'LOUD', 'expression': 'UPPER(NAME)', 'tableAlias': 'L'}"),
                    "{'name': 'c', 'model': 'm', 'dimensions': [%s], 'measures': [%s]}"
                        .formatted(dimension, measures)))
        .hasMessageContaining(message);
  }

  @Test
  void aStoredModelLoadsWithoutItsFaultyColumns() {
    String text =
        "{'name': 'm', 'fact_table': 'F', 'computed_columns': [{'columnName': 'A', 'expression': 'SIN(K)'}, 7, {'columnName': 'B', 'expression': 'K + 1'}]}";
    Table table = new Table(TableName.parse("F"), List.of(new Column("K", DataType.BIGINT)), false);
    Findings stored = new Findings("m", false);
    Node root = JsonText.parse(text.replace('\'', '"'), stored).orElseThrow();
    Model model =
        ModelReader.read(root, (name, node) -> Optional.of(table), new DefinitionSql()::compile)
            .orElseThrow();
    assertThat(model.computedColumns()).extracting(ColumnRef::name).containsExactly("B");
    assertThat(stored.errors()).isEmpty();
    assertThat(stored.notes().toString()).contains("cannot compute SIN");
  }

  @Test
  void aBareNameStillMeansTheSourcesColumn(@TempDir Path folder) throws Exception {
    try (Shop own = new Shop(folder)) {
      own.warehouse.sql("create table f (k int); create table l (id int, name varchar)");
      own.warehouse.define(
          MODEL.formatted("m", "{'columnName': 'NAME', 'expression': 'UPPER(L.NAME)'}"),
          "{'name': 'c', 'model': 'm', 'dimensions': ['NAME', 'F.NAME'], 'measures': ['COUNT(*)']}");
      assertThat(own.warehouse.catalog().cube("c").definition().rowKeyColumns())
          .map(ColumnRef::toString)
          .containsExactlyInAnyOrder("L.NAME", "F.NAME");
    }
  }

  @Test
  void aComputedColumnIsNoKey() {
    String model = MODEL.formatted("m", "{'columnName': 'C', 'expression': 'K + 1'}");
    assertThatThrownBy(() -> shop.warehouse.define(model.replace("['K']", "['C']")))
        .hasMessageContaining("A computed column cannot be a join's key or a partition column");
  }

  @Test
  void modelsAgreeOnWhatATablesColumnIs() throws Exception {
    String one = MODEL.formatted("one", "{'columnName': 'C', 'expression': 'QTY + L.ID'}");
    String two =
        MODEL
            .formatted("two", "{'columnName': 'C', 'expression': 'ID + G.QTY'}")
            .replace("'fact_table'", "'fact_table_alias': 'G', 'fact_table'");
    assertThatThrownBy(() -> shop.warehouse.define(one, two.replace("['K']", "['QTY']")))
        .hasMessageContaining(
            "DEFAULT.F.C has one formula or type in the model 'one', and another in 'two'");
    shop.warehouse.define(one, two);
    shop.warehouse
        .catalog()
        .remove(Warehouse.PROJECT, DefinitionKind.MODEL_DESC, List.of("one", "two"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "11 | C%d + 1 | More than 10 computed columns stand on each other",
        "9 | C%1$d * C%1$d - C%1$d * C%1$d | It is too large"
      })
  void columnsThatBuildOnEachOtherHaveLimits(int count, String form, String message) {
    String columns =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    "{'columnName': 'C%d', 'expression': '%s'}"
                        .formatted(i + 1, form.formatted(i).replace("C0", "QTY")))
            .collect(joining(","));
    assertThatThrownBy(() -> shop.warehouse.define(MODEL.formatted("m", columns)))
        .hasMessageContaining(message);
  }
}
