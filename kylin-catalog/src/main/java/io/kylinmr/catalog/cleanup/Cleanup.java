package io.kylinmr.catalog.cleanup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.History;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.CleanupTarget;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes storage that no root refers to. The roots are the cubes, jobs, restores and readers.
 * Storage is listed before the roots are read, and whatever creates storage becomes a root first,
 * so storage that appears meanwhile is never taken for garbage.
 *
 * <p>While a cube's state cannot be read, anything may be that cube's. Cleanup then deletes only
 * the other cubes' expired segments, and fails.
 */
public final class Cleanup {
  /** The ids of the segments that live jobs or a restore work on. */
  @FunctionalInterface
  public interface JobRoots {
    Set<String> read() throws IOException;
  }

  /** The readers in other processes. */
  @FunctionalInterface
  public interface OtherServers {
    /** At least the ids that they held when this was called, and still hold. May take seconds. */
    Set<String> awaitInUse() throws IOException, InterruptedException;
  }

  /** Something that cleanup deletes. {@code origin} tells the user what left it behind. */
  public record Garbage(CleanupTarget.Kind kind, String name, long bytes, String origin) {}

  private record Expired(String cube, Segment segment) {}

  /**
   * A lookup refresh hands a table on to another segment, so it can have several {@code owners}.
   */
  private record Listed(CleanupTarget store, CleanupTarget.Item item, Set<String> owners) {
    boolean belongsToAny(Set<String> ids) {
      return owners.stream().anyMatch(ids::contains);
    }
  }

  /** What could be found, and why that is not all if a cube's state could not be read. */
  private record Partial<T>(List<T> found, @Nullable IOException damage) {
    void checkWhole() throws IOException {
      if (damage != null) {
        throw damage;
      }
    }

    List<T> orFail() throws IOException {
      checkWhole();
      return found;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Cleanup.class);

  private final CubeRepository cubes;
  private final Catalog catalog;
  private final List<CleanupTarget> stores;
  private final JobRoots jobs;
  private final OtherServers others;
  private final Settings settings;
  private final Clock clock;
  private final Lock deleting = new ReentrantLock();

  public Cleanup(
      CubeRepository cubes,
      Catalog catalog,
      List<CleanupTarget> stores,
      JobRoots jobs,
      OtherServers others,
      Settings settings,
      Clock clock) {
    this.cubes = cubes;
    this.catalog = catalog;
    this.stores = stores.stream().sorted(Comparator.comparing(CleanupTarget::kind)).toList();
    this.jobs = jobs;
    this.others = others;
    this.settings = settings;
    this.clock = clock;
  }

  /** What {@link #deleteAll} would delete now. */
  public List<Garbage> list() throws IOException, InterruptedException {
    deleting.lockInterruptibly();
    try {
      Map<String, Expired> expired = expire(false);
      List<Listed> unreachable = unreachable(stores, expired).orFail();
      List<Garbage> garbage = describe(unreachable, expired);
      for (CleanupTarget store : stores) {
        Set<String> leaving =
            unreachable.stream()
                .filter(found -> found.store().kind() == store.kind())
                .map(found -> found.item().owner())
                .collect(Collectors.toSet());
        garbage.addAll(shared(store, store.unused(leaving)));
      }
      return garbage;
    } finally {
      deleting.unlock();
    }
  }

  public List<Garbage> deleteAll() throws IOException, InterruptedException {
    List<Garbage> deleted = delete(true);
    upgradeAll();
    return deleted;
  }

  /** Brings all that earlier releases stored into today's form. */
  public void upgradeAll() throws IOException, InterruptedException {
    while (upgradeSome()) {
      LOG.info("Cleanup goes on moving the tables of an earlier release");
    }
  }

  /** The same for a few seconds' worth. Says whether there may be more. */
  public boolean upgradeSome() throws IOException, InterruptedException {
    deleting.lockInterruptibly();
    try {
      Map<String, Long> finished = new HashMap<>();
      for (Cube cube : readCubes().found()) {
        for (Segment segment :
            Iterables.concat(cube.readySegments(), cube.history().restorable())) {
          Segment.Contents contents = requireNonNull(segment.contents());
          finished.put(contents.table(), contents.bytes());
        }
      }
      boolean more = false;
      for (CleanupTarget store : stores) {
        more |= store.upgradeSome(finished);
      }
      return more;
    } finally {
      deleting.unlock();
    }
  }

  /**
   * The automatic cleanup. It keeps segments that no cube's state mentions, since that state may
   * have been lost. It starts neither Hive nor HBase unless something is due.
   */
  public List<Garbage> deleteDue() throws IOException, InterruptedException {
    List<CleanupTarget> work =
        stores.stream().filter(store -> store.kind() == CleanupTarget.Kind.WORKING_FILES).toList();
    return expire(false).isEmpty() && unreachable(work, new HashMap<>()).orFail().isEmpty()
        ? List.of()
        : delete(false);
  }

  private List<Garbage> delete(boolean alsoUnknown) throws IOException, InterruptedException {
    deleting.lockInterruptibly();
    try {
      Map<String, Expired> expired = expire(true);
      Partial<Listed> search = unreachable(stores, expired);
      List<Listed> unreachable = search.found();
      Set<String> readElsewhere = unreachable.isEmpty() ? Set.of() : others.awaitInUse();
      expired.keySet().removeAll(readElsewhere);
      List<Listed> toDelete =
          unreachable.stream()
              .filter(found -> !found.belongsToAny(readElsewhere))
              .filter(
                  found ->
                      alsoUnknown
                          || found.store().kind().isScratch()
                          || found.belongsToAny(expired.keySet()))
              .toList();
      List<Garbage> garbage = describe(toDelete, expired);
      Map<String, IOException> failures = deleteEach(toDelete);
      expired.keySet().removeAll(failures.keySet());
      // Before the segments are forgotten, so that after a crash something is still due.
      for (CleanupTarget store : stores) {
        garbage.addAll(shared(store, store.deleteUnused()));
      }
      for (String name : expired.values().stream().map(Expired::cube).distinct().toList()) {
        LOG.info("Cleanup forgets the expired segments of {}", name);
        cubes.update(name, cube -> cube.forget(expired.keySet()));
      }
      if (!failures.isEmpty()) {
        throw failures.values().iterator().next();
      }
      search.checkWhole();
      LOG.info("Cleanup ends, and has deleted {} tables and folders", garbage.size());
      return garbage;
    } finally {
      deleting.unlock();
    }
  }

  /**
   * Returns the failures by owner. After a failure the owner's other items are kept, because a
   * table needs its files.
   */
  private static Map<String, IOException> deleteEach(List<Listed> toDelete)
      throws IOException, InterruptedException {
    Map<String, IOException> failures = new LinkedHashMap<>();
    for (Listed found : toDelete) {
      if (!found.belongsToAny(failures.keySet())) {
        LOG.info("Cleanup deletes {} {}", found.store().kind().label(), found.item().name());
        try {
          found.store().delete(found.item());
        } catch (InterruptedIOException e) {
          throw e;
        } catch (IOException e) {
          LOG.warn("Cleanup cannot delete {}", found.item().name(), e);
          found.owners().forEach(owner -> failures.put(owner, e));
        }
      }
    }
    return failures;
  }

  /**
   * The retired segments that have expired. {@code claim} marks them, so no rollback can use them.
   */
  private Map<String, Expired> expire(boolean claim) throws IOException {
    Map<String, Expired> expired = new HashMap<>();
    for (Cube read : readCubes().found()) {
      if (read.history().retired().isEmpty()) {
        continue;
      }
      String name = read.name();
      long limit = clock.millis() - Duration.ofDays(historyDays(name)).toMillis();
      Cube cube =
          claim ? cubes.update(name, state -> state.expireUpTo(limit)) : read.expireUpTo(limit);
      cube.history().retired().stream()
          .filter(History.Retired::expired)
          .forEach(old -> expired.put(old.segment().id(), new Expired(cube.name(), old.segment())));
    }
    expired.keySet().removeAll(inUse());
    return expired;
  }

  private int historyDays(String cube) throws IOException {
    try {
      return catalog.cube(cube).settings().get(SegmentSettings.HISTORY_DAYS);
    } catch (NotFoundException dropped) {
      return settings.get(SegmentSettings.HISTORY_DAYS);
    }
  }

  private Partial<Cube> readCubes() throws IOException {
    List<Cube> found = new ArrayList<>();
    IOException damage = null;
    for (String name : cubes.names()) {
      try {
        found.add(cubes.get(name));
      } catch (InterruptedIOException e) {
        throw e;
      } catch (IOException e) {
        damage = e;
      }
    }
    return new Partial<>(found, damage);
  }

  /** Takes out of {@code expired} the segments of a cube that can no longer be read. */
  private Partial<Listed> unreachable(List<CleanupTarget> searched, Map<String, Expired> expired)
      throws IOException, InterruptedException {
    List<Listed> listed = new ArrayList<>();
    for (CleanupTarget store : searched) {
      store
          .list()
          .forEach(item -> listed.add(new Listed(store, item, Sets.newHashSet(item.owner()))));
    }
    // Read these before the cubes too: a restore releases its segments just after a cube takes
    // them.
    Set<String> roots = new HashSet<>(inUse());
    Multimap<String, String> tableUsers = HashMultimap.create();
    Partial<Cube> states = readCubes();
    for (Cube cube : states.found()) {
      for (Segment segment :
          Iterables.concat(
              cube.segments(),
              Lists.transform(cube.history().retired(), History.Retired::segment))) {
        roots.add(segment.id());
        if (segment.contents() != null) {
          tableUsers.put(segment.contents().table(), segment.id());
        }
      }
    }
    listed.stream()
        .filter(found -> found.store().kind() == CleanupTarget.Kind.HBASE_TABLE)
        .forEach(table -> table.owners().addAll(tableUsers.get(table.item().name())));
    if (states.damage() != null) {
      // Without its cube's state, an expired segment's table may be a live twin's too.
      Set<String> readable = states.found().stream().map(Cube::name).collect(Collectors.toSet());
      expired.values().removeIf(old -> !readable.contains(old.cube()));
      listed.removeIf(found -> !found.belongsToAny(expired.keySet()));
    }
    roots.addAll(inUse());
    roots.removeAll(expired.keySet());
    listed.removeIf(found -> found.belongsToAny(roots));
    return new Partial<>(listed, states.damage());
  }

  private Set<String> inUse() throws IOException {
    return Sets.union(cubes.leasedIds(), jobs.read());
  }

  private static List<Garbage> shared(CleanupTarget store, Map<String, Long> unused) {
    return unused.entrySet().stream()
        .map(
            file ->
                new Garbage(
                    store.kind(), file.getKey(), file.getValue(), "no other segment shares it"))
        .toList();
  }

  private static List<Garbage> describe(List<Listed> found, Map<String, Expired> expired)
      throws IOException, InterruptedException {
    List<Garbage> garbage = new ArrayList<>();
    for (Listed each : found) {
      CleanupTarget.Kind kind = each.store().kind();
      Expired known =
          each.owners().stream()
              .filter(expired::containsKey)
              .findAny()
              .map(expired::get)
              .orElse(null);
      garbage.add(
          new Garbage(
              kind,
              each.item().name(),
              // HBase itself counts in whole megabytes.
              known != null && kind == CleanupTarget.Kind.HBASE_TABLE
                  ? requireNonNull(known.segment().contents()).bytes()
                  : each.store().bytesOf(each.item()),
              known == null
                  ? "no cube or job knows it"
                  : "retired segment %s of %s".formatted(known.segment().name(), known.cube())));
    }
    return garbage;
  }
}
