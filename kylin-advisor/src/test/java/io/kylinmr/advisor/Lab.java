package io.kylinmr.advisor;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.advice.Advisor;
import io.kylinmr.advisor.advice.Evidence;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.catalog.Drafts;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** The advisor over cubes in memory, with DuckDB as the source. JSON may use single quotes. */
final class Lab implements AutoCloseable {
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_SINGLE_QUOTES).build();

  final Warehouse warehouse;
  final List<LoggedQuery> log = new ArrayList<>();

  Lab(Path folder, String script, String... definitions) throws Exception {
    warehouse = new Warehouse(folder);
    // A number below n that depends only on the row and the salt.
    warehouse.sql(
        "create macro pick(i, salt, n) as (md5_number_lower(i || '/' || salt) % n)::int;" + script);
    warehouse.define(definitions);
  }

  static ObjectNode json(String text) throws IOException {
    return (ObjectNode) JSON.readTree(text);
  }

  Drafts drafts() throws IOException {
    return warehouse.catalog().drafts(Warehouse.PROJECT);
  }

  CubeDraft draft(String cubeDesc) throws IOException {
    return drafts().cube(json(cubeDesc).toString(), null);
  }

  Sampler sampler(double fraction) {
    return new Sampler() {
      @Override
      public RowSample sample(Model model, Set<ColumnRef> wanted) throws IOException {
        List<ColumnRef> columns = List.copyOf(wanted);
        String sql =
            "select %s from %s where pick(%s.rowid, 'sample', 1000000) < 1000000 * %s"
                .formatted(names(columns), from(model), model.factAlias(), fraction);
        return new RowSample(columns, rows(sql), fraction);
      }

      @Override
      public boolean isUnique(Model table, List<ColumnRef> key) throws IOException {
        return rows("select 1 from %s group by %s having count(%s) > 1"
                .formatted(from(table), names(key), key.get(0)))
            .isEmpty();
      }
    };
  }

  private static String names(List<ColumnRef> columns) {
    return columns.stream().map(ColumnRef::toString).collect(joining(", "));
  }

  private static String from(Model model) {
    return model.fact().name().name()
        + " "
        + model.factAlias()
        + model.joins().stream()
            .map(
                join ->
                    " %s join %s %s on (%s) = (%s)"
                        .formatted(
                            join.type(),
                            join.table().name().name(),
                            join.alias(),
                            names(join.primaryKey()),
                            names(join.foreignKey())))
            .collect(joining());
  }

  private List<List<Object>> rows(String sql) throws IOException {
    try {
      return warehouse.duckDb().rows(sql);
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  Evidence.Parser parser() {
    return sql -> warehouse.engine().parts(QueryRequest.of(Warehouse.PROJECT, sql));
  }

  Advice advise(String cubeDesc) throws Exception {
    return advise(cubeDesc, null, null);
  }

  Advice advise(String cubeDesc, Long budget, List<String> only) throws Exception {
    CubeDefinition cube = draft(cubeDesc).definition();
    Evidence evidence = Evidence.of(cube, List.of(), log, parser());
    Drafts drafts = drafts();
    RowSample sample = sampler(1).sample(cube.model(), Advisor.columnsToSample(cube, evidence));
    return new Advisor(json(cubeDesc), text -> drafts.cube(text, null), sample)
        .advise(evidence, 10, budget, only);
  }

  /** Logs a query as often as a dashboard would send it, and checks any answer against DuckDB's. */
  QueryResult ask(String sql, int times) throws Exception {
    try {
      QueryResult result = warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql));
      warehouse.assertSameAsDuckDb(result, sql, false);
      log.addAll(Collections.nCopies(times, LoggedQuery.of(0, "ann", sql, Duration.ZERO, result)));
      return result;
    } catch (UnanswerableException e) {
      log.addAll(Collections.nCopies(times, LoggedQuery.of(0, "ann", sql, Duration.ZERO, e)));
      throw e;
    }
  }

  Segment.Contents build(ObjectNode cubeDesc) throws Exception {
    warehouse.define(cubeDesc.toString());
    return warehouse.build(cubeDesc.path("name").asText()).contents();
  }

  @Override
  public void close() throws SQLException {
    warehouse.close();
  }
}
