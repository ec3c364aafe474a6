package io.kylinmr.server.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.kylinmr.cube.segment.CubeChange;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.server.lifecycle.CubeModel.Work;
import io.kylinmr.server.lifecycle.Version.Part;
import io.kylinmr.service.build.BuildRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One seed's random operations, each made on the model and on the product, which must agree. */
final class Sequence {
  private interface Action {
    void run() throws Exception;
  }

  private final Site site;
  private final Bystanders bystanders;
  private final Multiset<String> seen;
  private final Random random;
  private final List<String> log = new ArrayList<>();

  /** Retired segments of a cube that was dropped for its clone. */
  private final Set<String> abandoned = new HashSet<>();

  private String cube;
  private CubeModel model;
  private SourceData source;
  private Version lastAsked;

  private Sequence(Site site, Bystanders bystanders, long seed, Multiset<String> seen) {
    this.site = site;
    this.bystanders = bystanders;
    this.seen = seen;
    // The first numbers of neighbouring seeds are alike.
    random = new Random(new SplittableRandom(seed).nextLong());
    cube = "cube" + seed;
  }

  /** Counts the kinds of things that happened, so that a test can tell that they did. */
  static Multiset<String> runAll(Site site, long firstSeed, int seeds, int steps) {
    Multiset<String> seen = HashMultiset.create();
    try (Bystanders bystanders = new Bystanders(site)) {
      for (long seed = firstSeed; seed < firstSeed + seeds; seed++) {
        Sequence sequence = new Sequence(site, bystanders, seed, seen);
        try {
          sequence.run(steps);
        } catch (Exception | AssertionError e) {
          throw new AssertionError(
              "Seed %d failed after these steps:%n%s%n%s"
                  .formatted(seed, String.join("\n", sequence.log), e),
              e);
        }
      }
    }
    return seen;
  }

  private void run(int steps) throws Exception {
    Shape shape = Shape.FULL;
    for (int changes = random.nextInt(4); changes > 0; changes--) {
      shape = shape.changed(random);
    }
    model =
        new CubeModel(
            shape,
            Rules.random(random, random.nextInt(3) == 0 ? 0 : 7),
            site.backend.hasPartitions());
    log.add("start with " + shape + " " + model.rules);
    fill(SourceData.random(random));
    site.define(cube, shape, model.rules);
    bystanders.confirm(model.version());
    backfill(new Days(-2, 1), 1);
    for (int first = 0; first < 3; first++) {
      steer(pick(model.works));
    }
    for (int step = 0; step < steps; step++) {
      if (!model.works.isEmpty() && random.nextInt(4 + model.works.size()) > 1) {
        steer(pick(model.works));
      } else {
        operate();
      }
    }
    for (Work work : List.copyOf(model.works)) {
      cancel(work);
    }
    pass(8);
    abandoned.clear();
    cleanUp();
    ask(new Question.Totals(Shape.Total.ROWS, null, Shape.Joined.NONE, null));
    site.clear();
  }

  private void operate() throws Exception {
    boolean force = random.nextBoolean();
    Days few = Days.random(random, 3);
    Days many = random.nextBoolean() ? Days.EVERYTHING : Days.random(random, 8);
    switch (random.nextInt(35)) {
      case 0, 1, 2 -> append();
      case 3 ->
          both(
              "build",
              few + forced(force),
              () -> model.build(few, force),
              () -> site.builds.submit(Site.request(cube, few, force)));
      case 4 -> backfill(Days.random(random, 5), random.nextInt(1, 3));
      case 5, 6, 7 -> refresh(someBuiltDays().orElse(few), few, force);
      case 8, 9, 10 ->
          both(
              "merge",
              many + forced(force),
              () -> model.merge(many, force),
              () -> site.merges.submit(Site.request(cube, many, force)));
      case 11, 12 -> define(model.shape.changed(random), model.rules);
      case 13, 15 -> {
        define(model.shape.changed(random), model.rules);
        optimize(many, force);
      }
      case 14 -> define(model.shape, Rules.random(random, model.rules.history()));
      case 16 -> optimize(many, force);
      case 17 -> enable();
      case 18 -> disableAndPurge();
      case 19 -> delete(force);
      case 20 -> drop(force);
      case 21, 22 -> rollBack(null);
      case 23, 24, 25 ->
          rollBack(Math.max(1, model.ledger.entries().size() + 1 - random.nextInt(6)));
      case 26 -> pass(4 * random.nextInt(1, 3));
      case 27 -> cleanUp();
      case 28, 29 -> {
        changeRows(
            "some rows come late",
            source.withNewRows(new Days(model.end() - 1, model.end()), random));
        append();
      }
      case 30 -> {
        changeRows("the undated rows change", source.withNewRows(Days.UNDATED, random));
        append();
      }
      case 31 -> {
        Days expiring = someBuiltDays().orElse(few);
        changeRows(
            "the first of " + expiring + " expires",
            source.without(new Days(expiring.from(), expiring.from() + 1)));
        refresh(expiring, expiring, false);
      }
      case 32, 33 -> backfill(new Days(Days.ALL.from(), Math.max(1, model.end())), 3);
      default -> changeShop();
    }
  }

  private Optional<Days> someBuiltDays() {
    List<Part> dated = model.ledger.live().stream().filter(Part::isDated).toList();
    return dated.isEmpty() ? Optional.empty() : Optional.of(pick(dated).days());
  }

  private void changeRows(String how, SourceData rows) throws IOException {
    log.add(how);
    fill(rows);
  }

  private void steer(Work work) throws Exception {
    int dice = random.nextInt(12);
    if (dice == 0 || (work.failed && dice < 6)) {
      cancel(work);
    } else if (work.failed) {
      both(
          "resume",
          work,
          () -> {},
          () -> {
            site.jobs.resume(work.jobId);
            prepare(work);
          });
    } else if (dice == 1) {
      boolean blamingInput = random.nextBoolean();
      both(
          "fail",
          work + (blamingInput ? " on its input" : ""),
          () -> model.fail(work, blamingInput),
          () -> site.fail(work.jobId, blamingInput));
    } else {
      seen.add("finish " + (work.automatic ? "auto-merge" : work.kind.label()));
      both("finish", work, () -> model.publish(work), () -> site.finish(work.jobId));
    }
  }

  private void cancel(Work work) throws Exception {
    both("cancel", work, () -> model.cancel(work), () -> site.jobs.cancel(work.jobId));
  }

  private void append() throws Exception {
    Days next = new Days(model.end(), model.end() + random.nextInt(1, 3));
    if (Days.ALL.contains(next)) {
      both(
          "append",
          next,
          () -> model.build(next, false),
          () ->
              site.builds.submit(
                  new BuildRequest(cube, null, Days.date(next.to()), false, Map.of(), Site.USER)));
    }
  }

  private void backfill(Days days, int every) throws Exception {
    both(
        "backfill",
        days + " every " + every,
        () -> model.backfill(days, every),
        () -> site.builds.backfill(Site.request(cube, days, false), every + "d"));
  }

  private void refresh(Days built, Days any, boolean force) throws Exception {
    Days days = random.nextBoolean() ? built : any;
    changeRows("correct the rows of " + days, source.withNewRows(days, random));
    if (random.nextBoolean()) {
      changeShop();
    }
    both(
        "refresh",
        days + forced(force),
        () -> model.refresh(days, force),
        () -> site.builds.refresh(Site.request(cube, days, force)));
  }

  private void optimize(Days days, boolean force) throws Exception {
    both(
        "optimize",
        days + forced(force),
        () -> model.optimize(days, force),
        () -> site.optimizations.submit(Site.request(cube, days, force)));
  }

  private void changeShop() throws IOException {
    fill(source.withChangedShop(random));
    log.add("the shops become " + source.shops());
  }

  private void fill(SourceData rows) throws IOException {
    source = rows;
    site.backend.fill(rows);
  }

  private void define(Shape shape, Rules rules) throws Exception {
    both(
        "define",
        shape + " " + rules,
        () -> {
          model.shape = shape;
          model.rules = rules;
        },
        () -> site.define(cube, shape, rules));
  }

  private void enable() throws Exception {
    both("enable", "", model::enable, () -> site.admin.change(cube, Site.USER, CubeChange::enable));
  }

  /** Mostly brings the cube back, or few of the later queries would be answered. */
  private void disableAndPurge() throws Exception {
    if (random.nextInt(4) > 0) {
      both(
          "disable",
          "",
          model::disable,
          () -> site.admin.change(cube, Site.USER, CubeChange::disable));
    }
    if (random.nextBoolean()) {
      both("purge", "", model::purge, () -> site.admin.change(cube, Site.USER, CubeChange::purge));
      rollBack(null);
    }
    if (random.nextInt(4) > 0) {
      enable();
    }
  }

  private void delete(boolean force) throws Exception {
    if (!model.ledger.live().isEmpty()) {
      Part part = pick(model.ledger.live());
      String name =
          !part.isDated()
              ? "UNDATED"
              : "%s000000_%s000000"
                  .formatted(Days.date(part.days().from()), Days.date(part.days().to()))
                  .replace("-", "");
      both(
          "delete",
          part.days() + forced(force),
          () -> model.delete(part, force),
          () -> site.admin.change(cube, Site.USER, now -> now.delete(name, force)));
    }
  }

  /** Goes on with a clone, or with a new cube of the same name. */
  private void drop(boolean forClone) throws Exception {
    String clone = cube + "_" + log.size();
    if (forClone) {
      both("clone", "", () -> {}, () -> site.admin.copy(cube, clone, Site.USER));
    }
    if (forClone && model.works.isEmpty()) {
      both(
          "drop",
          "for the clone",
          () -> {
            model.drop();
            model.ledger.retired().forEach(part -> abandoned.add(part.id()));
            model = new CubeModel(model.shape, model.rules, site.backend.hasPartitions());
            model.ledger.record(Operation.Kind.CLONE, List.of(), List.of());
          },
          () -> {
            site.admin.drop(cube, Site.USER);
            cube = clone;
          });
    } else if (forClone) {
      both("drop", "the clone", () -> {}, () -> site.admin.drop(clone, Site.USER));
    } else {
      both(
          "drop",
          "and define again",
          model::drop,
          () -> {
            site.admin.drop(cube, Site.USER);
            site.define(cube, model.shape, model.rules);
          });
      rollBack(null);
      enable();
    }
  }

  private void rollBack(Integer id) throws Exception {
    Action real = () -> site.admin.rollback(cube, id == null ? null : Long.valueOf(id), Site.USER);
    String which = id == null ? "the latest" : "operation " + id;
    if (id != null && model.ledger.setOffExpiredRetention(id, model.rules.history())) {
      return;
    }
    Ledger.Undoing undoing;
    try {
      undoing = model.planRollback(id);
    } catch (Refusal due) {
      both("rollback", which, () -> model.planRollback(id), real);
      return;
    }
    if (undoing.restored().stream()
        .anyMatch(part -> model.ledger.isExpired(part, model.rules.history()))) {
      raceCleanup(undoing, real);
    } else {
      seen.add("undo " + undoing.target().kind().label());
      both("rollback", which, () -> model.rollBack(undoing), real);
    }
  }

  /** What has expired comes back whole if cleanup has not claimed it yet, or not at all. */
  private void raceCleanup(Ledger.Undoing undoing, Action rollback) throws Exception {
    bystanders.expect(
        new Version(
            model.version().enabled(),
            model.shape,
            undoing.live(),
            model.ledger.deletedDays(undoing.undoes()),
            model.firstDays(undoing.live())));
    bystanders.nudge(random);
    UserException refusal = attempt(rollback);
    log.add(
        "rollback of operation %d races cleanup, and %s"
            .formatted(undoing.target().id(), refusal == null ? "wins" : "loses"));
    seen.add("rollback races cleanup");
    if (refusal == null) {
      model.rollBack(undoing);
    } else {
      assertThat(refusal).hasMessageContaining("history has expired");
    }
    compare();
  }

  private void pass(int days) throws Exception {
    both(
        "pass",
        days + " days",
        () -> model.ledger.pass(days),
        () -> site.clock.advance(Duration.ofDays(days)));
  }

  /** With no query running, cleanup must take all that has expired, and no more. */
  private void cleanUp() throws Exception {
    log.add("clean up");
    bystanders.rest();
    site.cleanup.deleteDue();
    model.ledger.retired().removeIf(part -> model.ledger.isExpired(part, model.rules.history()));
    site.assertStoresOnly(
        Stream.concat(model.ledger.live().stream(), model.ledger.retired().stream())
            .map(Part::id)
            .toList(),
        Sets.union(
            abandoned,
            model.works.stream().map(work -> work.segmentId).collect(Collectors.toSet())));
  }

  private void both(String kind, Object detail, Runnable modelled, Action real) throws Exception {
    String due = null;
    try {
      modelled.run();
    } catch (Refusal refusal) {
      due = refusal.getMessage();
    }
    log.add(kind + " " + detail + (due == null ? "" : ", to be refused: " + due));
    seen.add(due == null ? kind : kind + " refused");
    bystanders.expect(model.version());
    bystanders.nudge(random);
    UserException refusal = attempt(real);
    if (due == null && refusal != null) {
      throw refusal;
    }
    assertThat(refusal != null).as("refused").isEqualTo(due != null);
    if (due == null) {
      compare();
    }
  }

  private static UserException attempt(Action action) throws Exception {
    try {
      action.run();
      return null;
    } catch (UserException refusal) {
      return refusal;
    }
  }

  private void compare() throws Exception {
    bystanders.confirm(model.version());
    Map<Days, Segment> building = States.assertSame(site.cubes.get(cube), model);
    for (Work work : model.works) {
      if (work.jobId == null) {
        work.jobId = building.get(work.days).jobId();
        work.segmentId = building.get(work.days).id();
        prepare(work);
      }
    }
    if (!model.version().equals(lastAsked)) {
      lastAsked = model.version();
      ask(Question.about(model.version(), random));
    }
  }

  private void prepare(Work work) throws Exception {
    int earlier = model.ledger.entries().size();
    model.run(work, source, bystanders::expect);
    Job job = site.prepare(work.jobId);
    for (Part part : States.labelAddedSince(earlier, site.cubes.get(cube), model)) {
      log.add(work + " also builds " + part.days());
      seen.add(part.isDated() ? "take in late rows" : "take in undated rows");
    }
    bystanders.confirm(model.version());
    assertThat(job.request().type()).isEqualTo(work.kind.name());
    assertThat(job.failure() != null)
        .as("%s failed: %s", work, job.failure())
        .isEqualTo(work.failed);
    if (work.failed && job.failure().toString().contains("would lose rows")) {
      seen.add("keep expired days");
    }
  }

  private void ask(Question question) throws Exception {
    if (model.version().isServing() && model.version().lacks(Days.ALL)) {
      seen.add("query a cube with a hole");
    }
    seen.add(
        bystanders.ask(question, site.engine).equals(Question.REFUSED) ? "query refused" : "query");
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String forced(boolean force) {
    return force ? " by force" : "";
  }
}
