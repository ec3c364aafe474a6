package io.kylinmr.rest;

import com.google.common.math.DoubleMath;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.estimate.Estimate;
import io.kylinmr.advisor.estimate.Lattice;
import io.kylinmr.advisor.fromsql.Designed;
import io.kylinmr.api.AdviceResponse;
import io.kylinmr.api.DesignResponse;
import io.kylinmr.api.EstimateResponse;
import io.kylinmr.api.EstimateResponse.CuboidCount;
import io.kylinmr.api.EstimateResponse.DimensionCost;
import io.kylinmr.api.EstimateResponse.MeasureCost;
import io.kylinmr.cube.definition.CubeDraft;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Estimates and advice as REST gives them. */
final class AdviceJson {
  private AdviceJson() {}

  static CuboidCount cuboids(CubeDraft draft) {
    Lattice lattice = Lattice.of(draft);
    return new CuboidCount(lattice.count(), lattice.exact(), draft.tooMany());
  }

  static EstimateResponse estimate(String cube, Estimate estimate) {
    return new EstimateResponse(
        cube,
        new CuboidCount(estimate.cuboids(), estimate.cuboidsExact(), estimate.tooMany()),
        whole(estimate.sourceRows()),
        whole(estimate.sourceBytes()),
        estimate.sampledRows(),
        whole(estimate.cells()),
        whole(estimate.bytes()),
        whole(estimate.keptBytes()),
        estimate.regions(),
        whole(1000 * estimate.buildSeconds()),
        estimate.expansion(),
        estimate.warning(),
        estimate.dimensions().stream().map(AdviceJson::dimension).toList(),
        estimate.measures().stream()
            .map(cost -> new MeasureCost(cost.measure().name(), whole(cost.bytes())))
            .toList());
  }

  static AdviceResponse advice(String project, Advice advice) {
    return new AdviceResponse(
        advice.proposals().stream().map(AdviceJson::proposal).toList(),
        advice.cubeDesc(),
        estimate(advice.before().cube(), advice.before()),
        estimate(advice.after().cube(), advice.after()),
        advice.queries(),
        advice.notes(),
        project);
  }

  static DesignResponse designed(Designed designed) {
    return new DesignResponse(
        designed.cubes().stream().map(AdviceJson::cube).toList(),
        designed.unanswerable().stream()
            .map(it -> new DesignResponse.Unanswerable(it.query(), it.sql(), it.reason()))
            .toList(),
        designed.notes());
  }

  private static DimensionCost dimension(Estimate.DimensionCost cost) {
    return new DimensionCost(
        cost.column().toString(), whole(cost.cardinality()), whole(cost.bytes()));
  }

  private static AdviceResponse.Proposal proposal(Advice.Proposal proposal) {
    return new AdviceResponse.Proposal(
        proposal.id(),
        proposal.kind().label(),
        proposal.columns(),
        proposal.reason(),
        proposal.cuboidsSaved(),
        whole(proposal.bytesSaved()),
        whole(proposal.cellsSaved()),
        proposal.patch());
  }

  private static DesignResponse.Cube cube(Designed.Cube cube) {
    EstimateResponse estimate = estimate(cube.estimate().cube(), cube.estimate());
    return new DesignResponse.Cube(
        cube.name(), cube.modelDesc(), cube.cubeDesc(), cube.queries(), estimate);
  }

  private static BigInteger whole(double figure) {
    return DoubleMath.roundToBigInteger(figure, RoundingMode.HALF_UP);
  }
}
