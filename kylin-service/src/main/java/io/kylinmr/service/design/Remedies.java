package io.kylinmr.service.design;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.advice.Advisor;
import io.kylinmr.advisor.advice.Evidence;
import io.kylinmr.advisor.advice.Remedy;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.QueryRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds what would make a project's cubes answer a query that they refuse. It changes nothing. */
public record Remedies(Designs designs) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * With neither, the query needs a new cube.
   *
   * @param changes by the names of their cubes
   * @param sufficient the cubes whose definitions lack nothing, though their segments may
   */
  public record Found(Map<String, Remedy> changes, List<String> sufficient) {}

  public Found find(String project, String sql) throws IOException, InterruptedException {
    QueryRequest query = QueryRequest.of(project, sql);
    List<QueryPart> parts = designs.queries().get().parts(query);
    List<String> nearest = designs.queries().get().nearestCubes(query);
    Found found = new Found(new LinkedHashMap<>(), new ArrayList<>());
    for (DeclaredCube declared : designs.catalog().cubes(project)) {
      CubeDefinition cube = declared.definition();
      List<QueryPart> own = Evidence.within(cube.model(), parts);
      List<QueryPart> refused = own.stream().filter(part -> !Remedy.answers(cube, part)).toList();
      if (refused.isEmpty() && !own.isEmpty()) {
        found.sufficient().add(cube.name());
      } else if (!refused.isEmpty() && nearest.contains(cube.name())) {
        remedy(cube.name(), refused).ifPresent(one -> found.changes().put(cube.name(), one));
      }
    }
    return found;
  }

  private Optional<Remedy> remedy(String cube, List<QueryPart> refused)
      throws IOException, InterruptedException {
    Designs.Subject saved = designs.saved(cube);
    Evidence evidence = new Evidence(List.of(), refused, List.of(), false);
    RowSample sample =
        designs.sample(
            saved,
            Designs.Scope.ALL,
            Advisor.columnsToSample(saved.draft().definition(), evidence));
    return Remedy.of(
        JSON.readValue(saved.text(), ObjectNode.class), saved.reader(), evidence, sample);
  }
}
