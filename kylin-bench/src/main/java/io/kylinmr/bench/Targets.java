package io.kylinmr.bench;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.plan.Algorithm;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Sets the results against the targets: in CPU time of the compared steps, unless one says so. */
record Targets(Results results) {
  private static final String AUTO = Algorithm.AUTO.label();

  List<Target> all() {
    List<Target> targets = new ArrayList<>();
    targets.add(againstKylin(25, Workload.WIDE));
    targets.add(againstDuckDb(1, Workload.WIDE));
    targets.add(againstKylin(10, Workload.TALL));
    targets.add(againstDuckDb(1, Workload.TALL));
    targets.add(againstDuckDb(1.3, Workload.MILLION));
    targets.add(
        Target.atLeast(
            10,
            "wide: on Spark, times faster than Spark SQL",
            ratio(
                results.best(Workload.WIDE, Side.SPARK_SQL, Run::cpu),
                results.best(Workload.WIDE, Side.SPARK, Run::cpu))));
    Stream.of(Workload.SKEWED, Workload.MILLION, Workload.DISTINCT)
        .forEach(workload -> targets.add(againstKylin(8, workload)));
    Stream.of(Algorithm.LAYER, Algorithm.INMEM)
        .forEach(algorithm -> targets.add(againstKylinsOwn(algorithm.label())));
    targets.add(
        Target.atMost(
            7,
            "wide: bytes of HFile for each cell",
            ours(
                Workload.WIDE, run -> (double) run.storedBytes() / (double) run.totals().cells())));
    targets.add(
        Target.atMost(
            1.5,
            "star: the whole build over its steps after the flat table",
            ours(Workload.STAR, run -> cpuOfSteps(run, 0) / cpuOfSteps(run, 1))));
    targets.add(
        Target.atMost(
            1.0 / 3,
            "skewed: wall time of `build` over DuckDB's GROUP BY CUBE",
            ratio(
                results.best(Workload.SKEWED, Side.SERVER, Run::wall),
                results.best(Workload.SKEWED, Side.PLAIN_CUBE, Run::wall))));
    ToDoubleFunction<Run> perCell = run -> run.cpu() / (double) run.totals().cells();
    targets.add(
        Target.atMost(
            1.25,
            "tenfold: cost for each cell over wide's",
            ratio(ours(Workload.TENFOLD, perCell), ours(Workload.WIDE, perCell))));
    targets.add(
        Target.atLeast(
            1.7,
            "wide: wall time on one core over that on two",
            ratio(
                    results.best(Workload.WIDE, Side.ONE_CORE, Run::wall),
                    ours(Workload.WIDE, Run::wall))
                .filter(gain -> results.cores() == 2)));
    Stream.of(Workload.PARQUET, Workload.PARTITIONS, Workload.ORC, Workload.FILTER, Workload.VIEW)
        .forEach(workload -> targets.add(againstText(workload)));
    targets.add(againstDuckDb(2, Workload.PARQUET));
    Stream.of(Workload.ESCAPED, Workload.FLAT).forEach(workload -> targets.add(inHive(workload)));
    List<Workload> cubes = Workload.where(workload -> !workload.isSite());
    cubes.forEach(workload -> targets.add(estimates(workload)));
    cubes.forEach(workload -> targets.add(choice(workload)));
    return targets;
  }

  private Target inHive(Workload workload) {
    double rows = SiteFiles.ROWS * results.scale();
    return Target.atMost(
        4.5,
        workload.label() + ": microseconds for each row of Hive's flat table",
        ours(workload, run -> run.stages().get(1).cpu() * 1e6 / rows));
  }

  private Target againstText(Workload workload) {
    return Target.atMost(
        1.3,
        workload.label() + ": time over text's",
        ratio(ours(workload, Run::cpu), ours(Workload.TEXT, Run::cpu)));
  }

  private Target againstKylin(double bound, Workload workload) {
    return Target.atLeast(
        bound,
        workload.label() + ": times faster than Apache Kylin",
        ratio(results.best(workload, Side.KYLIN, Run::cpu), ours(workload, Run::cpu)));
  }

  private Target againstDuckDb(double bound, Workload workload) {
    return Target.atMost(
        bound,
        workload.label() + ": time over DuckDB's",
        ratio(ours(workload, Run::cpu), results.best(workload, Side.DUCKDB, Run::cpu)));
  }

  private Target againstKylinsOwn(String algorithm) {
    return Target.atLeast(
        8,
        "wide: %s, times faster than Apache Kylin's own".formatted(algorithm),
        ratio(
            results.median(Workload.WIDE, Side.KYLIN, algorithm, Run::cpu),
            results.median(Workload.WIDE, Side.MR, algorithm, Run::cpu)));
  }

  private Target estimates(Workload workload) {
    return Target.atLeast(
        95,
        workload.label() + ": % of cuboids whose rows are estimated within 2%",
        ours(
            workload,
            run -> Double.parseDouble(requireNonNull(run.notes().get(Run.GOOD_ESTIMATES)))));
  }

  /** It takes every algorithm to know the best. */
  private Target choice(Workload workload) {
    return Target.atMost(
        1.2,
        workload.label() + ": auto over the best algorithm",
        ratio(ours(workload, Run::cpu), results.best(workload, Side.MR, Run::cpu))
            .filter(
                ratio -> results.byVariant(workload, Side.MR).size() == Algorithm.values().length));
  }

  /** From one of the job's steps to its end. The stage before them starts Hive and HBase. */
  private static double cpuOfSteps(Run run, int first) {
    return run.stages().stream().skip(1L + first).mapToDouble(Run.Stage::cpu).sum();
  }

  private Optional<Double> ours(Workload workload, ToDoubleFunction<Run> figure) {
    return results.median(workload, Side.MR, AUTO, figure);
  }

  private static Optional<Double> ratio(Optional<Double> above, Optional<Double> below) {
    return above.flatMap(top -> below.map(bottom -> top / bottom));
  }
}
