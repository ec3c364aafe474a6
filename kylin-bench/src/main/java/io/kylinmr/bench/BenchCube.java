package io.kylinmr.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A workload as Kylin MR is given it: Hive's tables over its files, a model and a cube. */
record BenchCube(Workload workload, Path rows, boolean keepsRows) {
  static final String NAME = "bench";
  static final String FACT = "items";

  /** The star's tables and their columns. */
  static final ImmutableMap<String, String> STAR =
      ImmutableMap.of(
          FACT,
          "ship_date date, customer int, part int, return_flag, line_status, ship_mode, priority, price decimal(15,2), discount decimal(15,2), quantity int",
          "days",
          "day_key date, shipped, ship_year int",
          "customers",
          "customer_key int, customer_name, segment, place",
          "parts",
          "part_key int, part_name, maker");

  private static final String STAR_JOINS =
      """
      , "lookups": [
        {"table": "DEFAULT.DAYS", "join": {"type": "inner", "primary_key": ["DAY_KEY"], "foreign_key": ["SHIP_DATE"]}},
        {"table": "DEFAULT.CUSTOMERS", "join": {"type": "inner", "primary_key": ["CUSTOMER_KEY"], "foreign_key": ["CUSTOMER"]}},
        {"table": "DEFAULT.PARTS", "join": {"type": "inner", "primary_key": ["PART_KEY"], "foreign_key": ["PART"]}}]
      """;

  BenchCube(Workload workload, Path rows) {
    this(workload, rows, false);
  }

  /** {@code modelFields} are added to the model, after a comma of their own. */
  void define(Kylin kylin, String modelFields) throws IOException, InterruptedException {
    for (String statement : createTables()) {
      kylin.hive().run(statement);
    }
    kylin.tables().load(NAME, tables().keySet().stream().map(TableName::parse).toList());
    kylin
        .catalog()
        .apply(
            List.of(
                new DefinitionFile("model.json", model(modelFields)),
                new DefinitionFile("cube.json", cube())),
            NAME,
            false);
  }

  private Map<String, List<Shape.Column>> tables() {
    return isStar()
        ? Maps.transformValues(STAR, Shape::columns)
        : Map.of(FACT, workload.shape().columns());
  }

  static List<Shape.Column> columnsOf(String starTable) {
    return Shape.columns(requireNonNull(STAR.get(starTable)));
  }

  private boolean isStar() {
    return workload == Workload.STAR || workload.isSite();
  }

  /** The filter passes every row, so that the build has the same work to do as without it. */
  private String siteFields() {
    return ", \"partition_desc\": {\"partition_date_column\": \"%s\"}".formatted(SiteStar.DATE)
        + (workload == Workload.FILTER ? ", \"filter_condition\": \"QUANTITY > 0\"" : "");
  }

  /** Asks for all the rows. */
  BuildRequest request() {
    return workload.isSite()
        ? PartitionedCube.range(SiteStar.FIRST_DAY, SiteStar.FIRST_DAY.plusDays(SiteStar.DAYS))
        : BenchJobs.wholeOf(NAME);
  }

  private List<String> createSite() throws IOException {
    List<String> statements = new ArrayList<>();
    for (String table : STAR.keySet()) {
      boolean hidden = workload == Workload.VIEW && table.equals(FACT);
      statements.addAll(workload.siteIn(rows).createInHive(table, hidden ? "sold" : table));
      if (hidden) {
        statements.add("CREATE VIEW " + table + " AS SELECT * FROM sold");
      }
    }
    if (workload == Workload.ESCAPED) {
      statements.add("ALTER TABLE " + FACT + " SET SERDEPROPERTIES ('escape.delim'='~')");
    }
    return statements;
  }

  List<String> createTables() throws IOException {
    if (workload.isSite()) {
      return createSite();
    }
    Path facts = requireNonNull(rows.getParent());
    return tables().entrySet().stream()
        .map(
            table ->
                TextTable.createInHive(
                    table.getKey(),
                    table.getValue().stream()
                        .map(column -> column.name() + " " + column.type())
                        .collect(joining(", ")),
                    table.getKey().equals(FACT) ? facts : facts.resolveSibling(table.getKey())))
        .toList();
  }

  String model(String fields) {
    return "{\"name\": \"%s\", \"fact_table\": \"DEFAULT.%s\"%s%s%s}"
        .formatted(
            NAME, FACT, isStar() ? STAR_JOINS : "", workload.isSite() ? siteFields() : "", fields);
  }

  String cube() throws IOException {
    Shape shape = workload.shape();
    Map<String, Object> group =
        Map.of(
            "includes",
            shape.dimensionNames(),
            "select_rule",
            Map.of("mandatory_dims", shape.mandatory(), "joint_dims", shape.joint()));
    return new ObjectMapper()
        .writeValueAsString(
            Map.of(
                "name",
                NAME,
                "model_name",
                NAME,
                "dimensions",
                shape.dimensionNames(),
                "measures",
                shape.measures().stream().map(BenchCube::call).toList(),
                "keep_rows",
                keepsRows,
                "aggregation_groups",
                List.of(group)));
  }

  private static String call(Shape.Measure measure) {
    String form =
        switch (measure.kind()) {
          case COUNT -> "COUNT(*%s)";
          case SUM -> "SUM(%s)";
          case MAX -> "MAX(%s)";
          case DISTINCT -> "COUNT(DISTINCT %s)";
          case APPROXIMATE_DISTINCT -> "APPROX_COUNT_DISTINCT(%s)";
          case TOP_N -> "TOP_N(%s)";
        };
    return form.formatted(String.join(", ", measure.columns()));
  }
}
