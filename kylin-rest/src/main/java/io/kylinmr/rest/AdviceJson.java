package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.math.DoubleMath;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.estimate.Estimate;
import io.kylinmr.advisor.estimate.Lattice;
import io.kylinmr.advisor.fromsql.Designed;
import io.kylinmr.cube.definition.CubeDraft;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Estimates and advice as REST gives them. */
final class AdviceJson {
  private AdviceJson() {}

  static ObjectNode cuboids(CubeDraft draft) {
    Lattice lattice = Lattice.of(draft);
    return cuboids(lattice.count(), lattice.exact(), draft.tooMany());
  }

  private static ObjectNode cuboids(long count, boolean exact, boolean tooMany) {
    return Api.object()
        .put("cuboid_count", count)
        .put("cuboid_count_exact", exact)
        .put("too_many_cuboids", tooMany);
  }

  static ObjectNode estimate(Estimate estimate) {
    ObjectNode json =
        Api.object()
            .put("cube", estimate.cube())
            .<ObjectNode>setAll(
                cuboids(estimate.cuboids(), estimate.cuboidsExact(), estimate.tooMany()))
            .put("source_rows", whole(estimate.sourceRows()))
            .put("source_bytes", whole(estimate.sourceBytes()))
            .put("sampled_rows", estimate.sampledRows())
            .put("rows", whole(estimate.cells()))
            .put("size_bytes", whole(estimate.bytes()))
            .put("region_count", estimate.regions())
            .put("build_ms", whole(1000 * estimate.buildSeconds()))
            .put("expansion_rate", estimate.expansion())
            .put("expansion_warning", estimate.warning());
    ArrayNode dimensions = json.putArray("dimensions");
    for (Estimate.DimensionCost cost : estimate.dimensions()) {
      dimensions
          .addObject()
          .put("name", cost.column().toString())
          .put("cardinality", whole(cost.cardinality()))
          .put("size_bytes", whole(cost.bytes()));
    }
    ArrayNode measures = json.putArray("measures");
    for (Estimate.MeasureCost cost : estimate.measures()) {
      measures
          .addObject()
          .put("name", cost.measure().name())
          .put("size_bytes", whole(cost.bytes()));
    }
    return json;
  }

  static ObjectNode advice(Advice advice) {
    ObjectNode json = Api.object();
    json.set("proposals", Api.array(advice.proposals().stream().map(AdviceJson::proposal)));
    json.set("cube_desc", advice.cubeDesc());
    json.set("before", estimate(advice.before()));
    json.set("after", estimate(advice.after()));
    return json.put("logged_queries", advice.queries()).set("notes", Api.tree(advice.notes()));
  }

  private static JsonNode proposal(Advice.Proposal proposal) {
    return Api.object()
        .put("id", proposal.id())
        .put("kind", proposal.kind().label())
        .<ObjectNode>set("columns", Api.tree(proposal.columns()))
        .put("reason", proposal.reason())
        .put("cuboids_saved", proposal.cuboidsSaved())
        .put("bytes_saved", whole(proposal.bytesSaved()))
        .put("cells_saved", whole(proposal.cellsSaved()))
        .set("patch", proposal.patch());
  }

  static ObjectNode designed(Designed designed) {
    ObjectNode json = Api.object();
    ArrayNode cubes = json.putArray("cubes");
    for (Designed.Cube cube : designed.cubes()) {
      ObjectNode entry = cubes.addObject().put("name", cube.name());
      entry.set("model_desc", cube.modelDesc());
      entry.set("cube_desc", cube.cubeDesc());
      entry.set("queries", Api.tree(cube.queries()));
      entry.set("estimate", estimate(cube.estimate()));
    }
    json.set("unanswerable", Api.tree(designed.unanswerable()));
    return json.set("notes", Api.tree(designed.notes()));
  }

  /** The size of a draft with very many cuboids may pass a long. */
  private static BigInteger whole(double figure) {
    return DoubleMath.roundToBigInteger(figure, RoundingMode.HALF_UP);
  }
}
