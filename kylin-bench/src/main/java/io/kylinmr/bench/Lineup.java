package io.kylinmr.bench;

import io.kylinmr.cube.plan.Algorithm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Who takes a turn at a workload.
 *
 * @param allPlans whether the peers also try what was found to be slower
 */
record Lineup(Path root, List<Algorithm> algorithms, boolean allPlans) {
  /** One process, which reports a run for each of its variants. */
  record Turn(Side side, List<String> variants, Contender contender) {
    Turn(Side side, String variant, Contender contender) {
      this(side, List.of(variant), contender);
    }
  }

  /** Without {@code others}, each side has only its first algorithm or plan. */
  List<Turn> turns(Workload workload, List<Side> sides, boolean others)
      throws IOException, InterruptedException {
    List<Turn> turns = new ArrayList<>();
    for (Side side : sides) {
      if (side.builds(workload)) {
        turns.addAll(turns(workload, side, others));
      }
    }
    return turns;
  }

  private List<Turn> turns(Workload workload, Side side, boolean others)
      throws IOException, InterruptedException {
    String auto = Algorithm.AUTO.label();
    return switch (side) {
      case MR ->
          algorithms.stream()
              .limit(others && !workload.isSite() ? algorithms.size() : 1)
              .map(Algorithm::label)
              .map(algorithm -> new Turn(side, algorithm, kylinMr(workload, algorithm)))
              .toList();
      case KYLIN -> List.of(apacheKylin(workload, others));
      case DUCKDB ->
          DuckDbRun.Plan.allFor(workload).stream()
              .limit(others && allPlans ? Long.MAX_VALUE : 1)
              .map(plan -> duckDb(workload, side, plan))
              .toList();
      case ONE_CORE -> List.of(new Turn(side, auto, kylinMr(workload, auto).onOneCore()));
      case SERVER ->
          List.of(
              new Turn(
                  side,
                  auto,
                  Contender.installation(root, ServedRun.class, root.toString(), workload.name())));
      case SPARK -> List.of(new Turn(side, auto, new BenchSpark(root).ours(workload)));
      case SPARK_SQL ->
          List.of(new Turn(side, SparkSqlRun.PLAN, new BenchSpark(root).sql(workload)));
      case PLAIN_CUBE -> List.of(duckDb(workload, side, DuckDbRun.Plan.PLAIN_CUBE));
    };
  }

  private Contender kylinMr(Workload workload, String algorithm) {
    return Contender.installation(root, KylinMrRun.class, algorithm, workload.name());
  }

  /** Wide has a target for each algorithm. */
  private Turn apacheKylin(Workload workload, boolean others)
      throws IOException, InterruptedException {
    List<String> both = ApacheKylin.algorithmsFor(workload);
    List<String> run =
        others && (allPlans || workload == Workload.WIDE) ? both : both.subList(0, 1);
    return new Turn(Side.KYLIN, run, new ApacheKylin(root).contender(workload, run));
  }

  private Turn duckDb(Workload workload, Side side, DuckDbRun.Plan plan) {
    return new Turn(side, plan.label(), Contender.duckDb(root, workload, plan));
  }
}
