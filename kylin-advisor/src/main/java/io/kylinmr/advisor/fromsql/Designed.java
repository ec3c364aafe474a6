package io.kylinmr.advisor.fromsql;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.estimate.Estimate;
import java.util.List;

/** Models and cubes for a list of queries, which are numbered from 1. */
public record Designed(List<Cube> cubes, List<Unanswerable> unanswerable, List<String> notes) {
  /** A cube, its model, which other cubes may share, and the queries that it has a part in. */
  public record Cube(
      String name,
      ObjectNode modelDesc,
      ObjectNode cubeDesc,
      List<Integer> queries,
      Estimate estimate) {}

  /** A query that no cube can answer. */
  public record Unanswerable(int query, String sql, String reason) {}
}
