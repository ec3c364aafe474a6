package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/** Models and cubes for a list of queries, which are numbered from 1. */
public record DesignResponse(
    List<Cube> cubes, List<Unanswerable> unanswerable, List<String> notes) {
  /** A cube, its model of the same name, and the queries that it has a part in. */
  public record Cube(
      String name,
      @JsonProperty("model_desc") Object modelDesc,
      @JsonProperty("cube_desc") Object cubeDesc,
      List<Integer> queries,
      EstimateResponse estimate) {}

  /** A query that no cube can answer. */
  public record Unanswerable(int query, String sql, String reason) {}
}
