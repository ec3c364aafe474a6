package io.kylinmr.server.lifecycle;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.kylinmr.cube.segment.Operation.Kind;
import io.kylinmr.server.lifecycle.Version.Part;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What each operation should do to a cube, worked out without the product's rules or state. */
final class CubeModel {
  /** A job that holds a range. It has {@code made} its segment, or failed, or not yet run. */
  static final class Work {
    final Kind kind;
    final Days days;
    final boolean force;
    boolean automatic;

    /** How many operations there had been when it began. */
    int after;

    int optimizeFrom;
    Held made;
    boolean failed;
    String jobId;
    String segmentId;

    private Work(Kind kind, Days days, boolean force) {
      this.kind = kind;
      this.days = days;
      this.force = force;
    }

    @Override
    public String toString() {
      return kind + " " + days;
    }
  }

  private static final int LATE_DAYS = 7;

  final Ledger ledger = new Ledger();
  final List<Work> works = new ArrayList<>();
  private final List<List<Part>> notToMerge = new ArrayList<>();
  private final Set<Part> spared = new HashSet<>();
  Shape shape;
  Rules rules;
  private final boolean partitions;
  private boolean enabled;
  private int readings;

  CubeModel(Shape shape, Rules rules, boolean partitions) {
    this.partitions = partitions;
    this.shape = shape;
    this.rules = rules;
  }

  Version version() {
    return new Version(
        enabled, shape, ledger.live(), ledger.deletedDays(List.of()), firstDays(ledger.live()));
  }

  /** The days of the jobs that began in an empty cube, unless older segments have come back. */
  Set<Integer> firstDays(List<Part> live) {
    Set<Integer> days = new HashSet<>();
    for (Work work : works) {
      Set<Part> earlier = new HashSet<>();
      for (Ledger.Entry entry : ledger.entries().subList(0, work.after)) {
        if (entry.kind() == Kind.PURGE || entry.kind() == Kind.DROP) {
          earlier.retainAll(live);
        }
        entry.added().stream().filter(Part::isDated).forEach(earlier::add);
      }
      if (earlier.isEmpty() && !work.days.equals(Days.UNDATED)) {
        work.days.each().forEach(days::add);
      }
    }
    return days;
  }

  /** Where a build without a start begins. */
  int end() {
    return taken().mapToInt(Days::to).max().orElse(Days.ALL.from());
  }

  void build(Days days, boolean force) {
    reserve(Kind.BUILD, days, force);
  }

  void backfill(Days days, int every) {
    List<Days> taken = taken().toList();
    IntPredicate isFree = day -> days.has(day) && taken.stream().noneMatch(range -> range.has(day));
    for (int day = days.from(); day < days.to(); day++) {
      if (isFree.test(day)) {
        int from = day;
        while (isFree.test(day + 1) && (day + 1 - days.from()) % every != 0) {
          day++;
        }
        build(new Days(from, day + 1), false);
      }
    }
  }

  void refresh(Days days, boolean force) {
    List<Part> touched = live(part -> part.days().overlaps(days));
    Refusal.when(touched.isEmpty(), "nothing is built there");
    reserve(Kind.REFRESH, span(touched), force);
  }

  void merge(Days days, boolean force) {
    List<Part> inputs = within(days).stream().filter(Part::isDated).toList();
    Refusal.when(inputs.size() < 2, "too few segments");
    Refusal.when(
        !force
            && inputs.stream().mapToInt(part -> part.days().length()).sum() < span(inputs).length(),
        "there is a gap");
    Refusal.when(mergedShape(inputs).isEmpty(), "they hold different things");
    reserve(Kind.MERGE, span(inputs), force);
  }

  void optimize(Days days, boolean force) {
    Refusal.when(
        !optimizeNext(days, force) && !outdated(days).isEmpty(), "jobs hold all that is outdated");
  }

  /**
   * Runs a new or resumed job up to its publishing. What it made stays if it is still wanted.
   * {@code passing} hears of each version that it publishes on its way.
   */
  void run(Work work, SourceData source, Consumer<Version> passing) {
    List<Held> inputs = within(work.days).stream().map(Part::held).toList();
    Shape wanted = work.kind == Kind.MERGE ? mergedShape(within(work.days)).orElse(null) : shape;
    if (wanted == null) {
      work.made = null;
    } else if (work.kind == Kind.MERGE
        || (work.kind == Kind.OPTIMIZE && inputs.get(0).suffices(wanted))) {
      work.made = Held.union(inputs, wanted).remembering(ledger.live());
    } else if (work.made == null || !work.made.shape().equals(wanted)) {
      readings++;
      work.made = read(source, work.kind, work.days, work.force);
      if (work.made != null && work.kind != Kind.OPTIMIZE) {
        for (Days days : backlog(source, work.kind == Kind.BUILD)) {
          // Retention may have taken it since.
          Held side =
              within(days).isEmpty() && !days.equals(Days.UNDATED)
                  ? null
                  : read(source, Kind.REFRESH, days, false);
          if (side != null) {
            commit(Kind.REFRESH, new Part(new AtomicReference<>(), days, side));
            passing.accept(version());
          }
        }
      }
    }
    work.failed = work.made == null;
  }

  /** Null if it would lose too much. */
  private Held read(SourceData source, Kind kind, Days days, boolean force) {
    List<Held> old = within(days).stream().map(Part::held).toList();
    boolean whole = within(days).containsAll(ledger.live());
    Held read =
        Held.read(source, days, shape, readings).remembering(whole ? List.of() : ledger.live());
    boolean losesRows =
        2 * read.rows().size() < old.stream().mapToInt(held -> held.rows().size()).sum()
            || read.losesDaysOf(old, partitions);
    boolean losesFacts =
        kind == Kind.OPTIMIZE && read.factRows().count() < old.get(0).factRows().count();
    return ((losesRows && !days.equals(Days.UNDATED)) || losesFacts) && !force ? null : read;
  }

  /** The recent segments that have gained rows, and then the undated rows if they have changed. */
  private List<Days> backlog(SourceData source, boolean withLate) {
    Predicate<Part> changed =
        part ->
            part.held().built().values().stream().anyMatch(edition -> edition != source.edition());
    List<Part> undated = within(Days.UNDATED);
    boolean someLeft =
        source.visitsIn(Days.UNDATED).size()
            < undated.stream().mapToLong(part -> part.held().factRows().count()).sum();
    Predicate<Part> watched = part -> someLeft || (withLate && age(part) < LATE_DAYS);
    List<Days> due = new ArrayList<>();
    for (Part part :
        live(
            any ->
                any.isDated()
                    && watched.test(any)
                    && !isBusy(any.days())
                    && !closesOverDeletedDays(any))) {
      if (source.visits().stream()
              .filter(visit -> part.held().built().containsKey(visit.day()))
              .count()
          > part.held().factRows().count()) {
        due.add(part.days());
      }
    }
    if (!isBusy(Days.UNDATED)
        && undated.stream().allMatch(changed)
        && (!source.visitsIn(Days.UNDATED).isEmpty()
            || undated.stream().anyMatch(part -> part.held().factRows().findAny().isPresent()))) {
      due.add(Days.UNDATED);
    }
    return due;
  }

  private boolean closesOverDeletedDays(Part part) {
    Set<Integer> deleted = ledger.deletedDays(List.of());
    return part.days()
        .each()
        .anyMatch(day -> deleted.contains(day) && !part.held().built().containsKey(day));
  }

  void fail(Work work, boolean blamingInput) {
    work.failed = true;
    work.made = blamingInput ? null : work.made;
  }

  void cancel(Work work) {
    works.remove(work);
    if (work.automatic) {
      notToMerge.add(within(work.days));
    }
  }

  void publish(Work work) {
    works.remove(work);
    commit(work.kind, new Part(new AtomicReference<>(work.segmentId), work.days, work.made));
    if (work.kind != Kind.OPTIMIZE
        || work.optimizeFrom >= work.days.from()
        || !optimizeNext(new Days(work.optimizeFrom, work.days.from()), work.force)) {
      autoMerge();
    }
  }

  private void commit(Kind kind, Part made) {
    if (within(made.days()).stream().anyMatch(spared::contains)) {
      spared.add(made);
    }
    enabled |= made.isDated() && live(Part::isDated).isEmpty();
    ledger.record(kind, List.of(made), within(made.days()));
    List<Part> old =
        live(
            part ->
                rules.retention() > 0
                    && part.isDated()
                    && age(part) >= rules.retention()
                    && !isBusy(part.days())
                    && !spared.contains(part));
    if (!old.isEmpty()) {
      ledger.record(Kind.RETENTION, List.of(), old);
    }
  }

  void enable() {
    Refusal.when(enabled || ledger.live().isEmpty(), "it is enabled or empty");
    ledger.record(Kind.ENABLE, List.of(), List.of());
    enabled = true;
  }

  void disable() {
    Refusal.when(!enabled, "it is disabled");
    ledger.record(Kind.DISABLE, List.of(), List.of());
    enabled = false;
  }

  void purge() {
    Refusal.when(enabled || !works.isEmpty(), "it is enabled or has jobs");
    ledger.record(Kind.PURGE, List.of(), ledger.live());
  }

  void drop() {
    Refusal.when(!works.isEmpty(), "it has jobs");
    ledger.record(Kind.DROP, List.of(), ledger.live());
    enabled = false;
  }

  void delete(Part part, boolean force) {
    Refusal.when((enabled && !force) || isBusy(part.days()), "it is enabled, or a job holds it");
    ledger.record(Kind.DELETE, List.of(), List.of(part));
  }

  Ledger.Undoing planRollback(Integer id) {
    Ledger.Undoing undoing = ledger.plan(id);
    Refusal.when(ledger.touchedBy(undoing).anyMatch(part -> isBusy(part.days())), "a job holds it");
    return undoing;
  }

  void rollBack(Ledger.Undoing undoing) {
    ledger.make(undoing);
    if (undoing.target().kind() == Kind.MERGE) {
      notToMerge.add(undoing.target().retired());
    } else if (undoing.target().kind() == Kind.RETENTION) {
      spared.addAll(undoing.target().retired());
    }
  }

  private boolean optimizeNext(Days days, boolean force) {
    Optional<Part> next =
        Lists.reverse(outdated(days)).stream().filter(part -> !isBusy(part.days())).findFirst();
    next.ifPresent(part -> reserve(Kind.OPTIMIZE, part.days(), force).optimizeFrom = days.from());
    return next.isPresent();
  }

  private List<Part> outdated(Days days) {
    return live(part -> part.days().overlaps(days) && !part.held().shape().equals(shape));
  }

  /** The rules list their thresholds from the largest. */
  private void autoMerge() {
    List<Part> free =
        live(
            part ->
                enabled
                    && part.isDated()
                    && !isBusy(part.days())
                    && age(part) >= rules.volatileDays()
                    && !spared.contains(part)
                    && notToMerge.stream()
                        .noneMatch(run -> run.contains(part) && ledger.live().containsAll(run)));
    for (int threshold : rules.merges()) {
      for (Part first : free) {
        List<Part> run = new ArrayList<>();
        int reached = first.days().from();
        for (Part part : free) {
          if (part.days().from() == reached
              && part.days().length() <= threshold
              && reached - first.days().from() < threshold) {
            run.add(part);
            reached = part.days().to();
          }
        }
        if (run.size() > 1 && span(run).length() >= threshold && mergedShape(run).isPresent()) {
          reserve(Kind.MERGE, span(run), false).automatic = true;
          return;
        }
      }
    }
  }

  /** Today's shape if all can give it, or else their own if each can give every other's. */
  private Optional<Shape> mergedShape(List<Part> inputs) {
    Predicate<Shape> allGive =
        wanted -> inputs.stream().allMatch(part -> part.held().suffices(wanted));
    if (allGive.test(shape)) {
      return Optional.of(shape);
    }
    List<Shape> own = inputs.stream().map(part -> part.held().shape()).toList();
    return own.stream().allMatch(allGive) ? Optional.of(Iterables.getLast(own)) : Optional.empty();
  }

  private Work reserve(Kind kind, Days days, boolean force) {
    Refusal.when(isBusy(days), "a job holds it");
    Refusal.when(
        !live(part -> part.days().overlaps(days)).equals(within(days)), "it cuts a segment");
    Work work = new Work(kind, days, force);
    work.after = ledger.entries().size();
    works.add(work);
    return work;
  }

  private Stream<Days> taken() {
    return Stream.concat(
            ledger.live().stream().map(Part::days), works.stream().map(work -> work.days))
        .filter(days -> !days.equals(Days.UNDATED));
  }

  private boolean isBusy(Days days) {
    return works.stream().anyMatch(work -> work.days.overlaps(days));
  }

  private int age(Part part) {
    return span(live(Part::isDated)).to() - part.days().to();
  }

  private List<Part> within(Days days) {
    return live(part -> days.contains(part.days()));
  }

  private List<Part> live(Predicate<Part> test) {
    return ledger.live().stream().filter(test).toList();
  }

  private static Days span(List<Part> parts) {
    return new Days(parts.get(0).days().from(), Iterables.getLast(parts).days().to());
  }
}
