package io.kylinmr.query.plan;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.kylinmr.cube.definition.CubeDefinition;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * A cube that could not be read, though its definition fits a query. The query fails, unless
 * another cube is sure to give the answer that this one would have given.
 *
 * @param built the most of the query's time that it may have
 */
record DamagedCube(UncheckedIOException damage, RangeSet<Long> built) {
  /** Throws a {@link CubeMismatch} if the cube could not have answered anyway. */
  static DamagedCube of(
      PlanContext context,
      PlanContext.Candidate candidate,
      JoinQuery query,
      JoinGraph.Leaf fact,
      UncheckedIOException damage) {
    unlessCancelled(damage);
    CubeDefinition cube = candidate.cube().definition();
    StarJoin star = new StarJoin(query.graph(), cube.model(), fact);
    CubeView unbuilt = CubeView.unbuilt(context, cube, star);
    new CubeMatcher(context, unbuilt, query).match();
    try {
      return new DamagedCube(
          damage,
          TimeCoverage.of(context, candidate, star.bound(context.bind()), query.rex()).built());
    } catch (UncheckedIOException stateUnknown) {
      unlessCancelled(stateUnknown);
      return new DamagedCube(damage, ImmutableRangeSet.of(Range.all()));
    }
  }

  /** A read that was interrupted is no damage, and is thrown again. */
  static UncheckedIOException unlessCancelled(UncheckedIOException failure) {
    if (Throwables.getCausalChain(failure).stream()
        .anyMatch(InterruptedIOException.class::isInstance)) {
      throw failure;
    }
    return failure;
  }

  /** Throws the damage, unless {@code other} is exact and has all that this cube may have. */
  void checkReplacedBy(@Nullable CubeAnswer other) {
    if (other == null
        || other.coverage().refusal() != null
        || !other.coverage().built().enclosesAll(built)
        || other.match().unstatedFilter()
        || other.match().scan().usesSketch()
        || other.hasNullStrings()) {
      throw damage;
    }
  }
}
