package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Stopwatch;
import com.google.errorprone.annotations.FormatMethod;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.catalog.Audience;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.design.Designs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Logs 100 queries on a cube that has only its base cuboid, takes the advice for the full cube, and
 * asks 100 others. The full cube is far too large to build, so one with just their cuboids stands
 * in for it.
 */
public final class AdviceRun {
  private static final String NAME = "star";
  private static final int QUERIES = 100;
  private static final double TPCH_SCALE = 0.1;
  private static final double MEGABYTE = 1 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The cells of the blocks that were read, and of the whole cuboids. */
  private record Round(
      List<List<List<@Nullable String>>> answers, long cellsRead, long cuboidCells) {}

  private final Kylin kylin;
  private final List<String> report = new ArrayList<>();

  private AdviceRun(Kylin kylin) {
    this.kylin = kylin;
  }

  /**
   * Takes a folder for the tables, a share of the full size, a scratch folder and the file to
   * report to.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    try (Kylin kylin = Kylin.open(Path.of(args[2], "data"), Settings.DEFAULTS)) {
      WideStar star = new WideStar(TPCH_SCALE * Double.parseDouble(args[1]));
      star.define(kylin, Path.of(args[0]).toAbsolutePath(), NAME);
      AdviceRun run = new AdviceRun(kylin);
      run.measure(star.queries(QUERIES, new Random(1)), star.queries(QUERIES, new Random(2)));
      Files.write(Path.of(args[3]), run.report);
    }
    System.exit(0);
  }

  private void measure(List<WideStar.Query> logged, List<WideStar.Query> unseen)
      throws IOException, InterruptedException {
    ObjectNode full = JSON.createObjectNode().put("name", NAME).put("model_name", NAME);
    full.set("dimensions", JSON.valueToTree(WideStar.DIMENSIONS));
    full.putArray("measures").add("SUM(price)").add("SUM(quantity)");
    apply(full.deepCopy().set("cuboids", JSON.createArrayNode()));
    Segment.Contents base = BenchJobs.build(kylin, NAME);
    Round first = ask(logged, true);
    Round before = ask(unseen, false);

    Stopwatch advising = Stopwatch.createStarted();
    Designs designs = kylin.designs();
    Advice advice =
        designs.advise(
            designs.draft(NAME, full.toString(), null),
            Audience.ADMINS,
            Designs.Scope.ALL,
            null,
            null);
    say("%,d rows. Advice took %.1f s:", base.sourceRows(), advising.elapsed().toMillis() / 1000.0);
    advice.proposals().forEach(proposal -> say("  %s", proposal.reason()));
    Segment.Contents advised = optimize(advice.cubeDesc());
    Round after = ask(unseen, false);
    checkState(
        ask(logged, false).answers().equals(first.answers())
            && after.answers().equals(before.answers()),
        "The advised cube gives other answers.");

    Set<Set<String>> exact =
        unseen.stream().map(WideStar.Query::dimensions).collect(Collectors.toSet());
    optimize(
        full.deepCopy()
            .<ObjectNode>set("rowkey", fullRowKey(advice.cubeDesc()))
            .set("cuboids", JSON.valueToTree(exact)));
    Round ideal = ask(unseen, false);
    checkState(ideal.answers().equals(before.answers()), "The exact cuboids give other answers.");

    say(
        "The full cube: %,d cuboids, and an estimated %,.0f MB.",
        advice.before().cuboids(), advice.before().bytes() / MEGABYTE);
    say(
        "The advised cube: %,d cuboids, an estimated %,.1f MB, and really %,.1f MB.",
        advice.after().cuboids(),
        advice.after().bytes() / MEGABYTE,
        (double) advised.bytes() / MEGABYTE);
    say(
        "Its share of the full cube: %.2f%% (target: at most 5%%).",
        100 * (double) advised.bytes() / advice.before().bytes());
    say(
        "%d of the unseen queries need a set of dimensions that no logged one did.",
        unseen.stream()
            .filter(
                query ->
                    logged.stream().noneMatch(old -> old.dimensions().equals(query.dimensions())))
            .count());
    say(
        "They all read %,d cells, and %,d of the full cube: %.2f times (target: at most 2). Of the base alone, %,d.",
        after.cellsRead(),
        ideal.cellsRead(),
        (double) after.cellsRead() / (double) ideal.cellsRead(),
        before.cellsRead());
    say(
        "Counting whole cuboids, %,d and %,d: %.2f times.",
        after.cuboidCells(),
        ideal.cuboidCells(),
        (double) after.cuboidCells() / (double) ideal.cuboidCells());
    say("All %d answers are the same before and after.", logged.size() + unseen.size());
  }

  /** In the advised order, but the advice may have put a lookup's key in place of dimensions. */
  private static JsonNode fullRowKey(JsonNode advised) {
    ObjectNode rowKey = JSON.createObjectNode();
    ArrayNode columns = rowKey.putArray("rowkey_columns");
    List<String> missing = new ArrayList<>(WideStar.DIMENSIONS);
    for (JsonNode key : advised.at("/rowkey/rowkey_columns")) {
      String name = key.path("column").asText().replaceFirst(".*\\.", "");
      if (missing.removeIf(name::equalsIgnoreCase)) {
        columns.add(key);
      }
    }
    missing.forEach(columns::add);
    return rowKey;
  }

  private void apply(JsonNode cubeDesc) throws IOException {
    kylin
        .catalog()
        .apply(List.of(new DefinitionFile("cube.json", cubeDesc.toString())), NAME, false);
  }

  private Segment.Contents optimize(JsonNode cubeDesc) throws IOException, InterruptedException {
    apply(cubeDesc);
    return BenchJobs.optimize(kylin, NAME);
  }

  private Round ask(List<WideStar.Query> queries, boolean log)
      throws IOException, InterruptedException {
    Map<Long, CuboidTotals> totals =
        kylin.workspace().files(kylin.cubes().get(NAME).readySegments().get(0).id()).totals();
    List<List<List<@Nullable String>>> answers = new ArrayList<>();
    long read = 0;
    long whole = 0;
    for (WideStar.Query query : queries) {
      QueryResult result = kylin.queries().execute(QueryRequest.of(NAME, query.sql()));
      if (log) {
        kylin
            .queryLog()
            .add(
                NAME,
                LoggedQuery.of(
                    System.currentTimeMillis(), "ADMIN", query.sql(), Duration.ZERO, result));
      }
      answers.add(result.rows());
      read += result.scans().get(0).cells();
      whole += requireNonNull(totals.get(result.scans().get(0).cuboid())).cells();
    }
    return new Round(answers, read, whole);
  }

  @FormatMethod
  private void say(String format, Object... figures) {
    report.add(String.format(Locale.ROOT, format, figures));
  }
}
