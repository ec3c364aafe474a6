package io.kylinmr.query.plan;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.tail.Tails;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.scan.CubeCache;
import io.kylinmr.query.scan.CubeLookups;
import io.kylinmr.query.scan.CubeSegments;
import io.kylinmr.query.scan.IncompleteMeasureException;
import io.kylinmr.query.scan.LatestLookup;
import io.kylinmr.query.scan.OpenSegment;
import io.kylinmr.query.scan.SnapshotInput;
import io.kylinmr.query.sql.Placeholders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * What a query is planned against: one version of each of its project's cubes.
 *
 * @param budget limits the planning itself; the plan keeps no hold of it
 * @param bind puts the query's values into the placeholders of a condition
 * @param failedMeasures the measures that an earlier plan found incomplete, as {@link
 *     IncompleteMeasureException#measure} names them
 */
public record PlanContext(
    List<Candidate> cubes,
    ModelFilters filters,
    CubeCache cache,
    Expressions expressions,
    QueryBudget budget,
    boolean pruning,
    UnaryOperator<RexNode> bind,
    Set<String> failedMeasures) {
  /**
   * A cube, whose state is read only when a query could use it, so that damage there fails no
   * other. Reading may throw an {@link UncheckedIOException}.
   */
  public static final class Candidate {
    private final DeclaredCube cube;
    private final Supplier<Read> read;
    private boolean asked;

    private record Read(CubeSegments segments, List<OpenSegment> tail, Tails.Reading whole) {}

    public Candidate(DeclaredCube cube, Lease lease, Tails tails, CubeCache cache) {
      this.cube = cube;
      read =
          Suppliers.memoize(
              () -> {
                try {
                  String name = cube.definition().name();
                  Tails.Reading whole = tails.read(name, lease);
                  return new Read(
                      cache.segmentsOf(whole.state()), cache.openTail(name, whole.tail()), whole);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
    }

    public DeclaredCube cube() {
      return cube;
    }

    public CubeSegments segments() {
      asked = true;
      return read.get().segments();
    }

    /** The segments in memory that follow the stored ones. A plan holds while they change. */
    List<OpenSegment> tail() {
      return read.get().tail();
    }

    /** Whether its tail keeps up with its stream. */
    boolean isLive() {
      return read.get().whole().live();
    }

    void checkTailIsWhole() {
      String refusal = read.get().whole().refusal();
      if (refusal != null) {
        throw new ConflictException(refusal).coded(ErrorCode.BUSY);
      }
    }

    /** Whether the plan may depend on its state. */
    boolean wasAsked() {
      return asked;
    }

    Cube state() {
      return segments().state();
    }

    List<Segment> ready() {
      return segments().ready();
    }

    /** Follows the name of a cube that has no {@link #ready} segment. */
    String whyNotReady() {
      return segments().disabled() ? "is disabled, so enable it" : "has no segments, so build it";
    }
  }

  public PlanContext without(String measure) {
    Set<String> failed = Set.copyOf(Sets.union(failedMeasures, Set.of(measure)));
    return new PlanContext(cubes, filters, cache, expressions, budget, pruning, bind, failed);
  }

  /** For a query that has {@link Placeholders} for some of these values. */
  public PlanContext binding(RexBuilder rex, List<@Nullable Object> values) {
    return new PlanContext(
        cubes,
        filters,
        cache,
        expressions,
        budget,
        pruning,
        Placeholders.bind(rex, values),
        failedMeasures);
  }

  List<Model> models() {
    return cubes.stream().map(cube -> cube.cube().definition().model()).toList();
  }

  boolean isFact(Table table) {
    return models().stream().anyMatch(model -> model.fact().name().equals(table.name()));
  }

  boolean acceptsApproximateTopN(String name) {
    return cubes.stream()
        .map(Candidate::cube)
        .filter(cube -> cube.definition().name().equals(name))
        .anyMatch(cube -> cube.settings().get(QuerySettings.APPROXIMATE_TOP_N));
  }

  CubeLookups lookupsOf(Candidate candidate) {
    return candidate.segments().lookups();
  }

  /** These columns of a lookup table that is queried alone, from the newest of the snapshots. */
  SnapshotInput newestSnapshot(Table table, List<Column> columns, List<RelDataType> types) {
    record Found(CubeDefinition cube, LatestLookup lookup) {}
    Predicate<Table> hasColumns =
        held -> held.name().equals(table.name()) && columns.stream().allMatch(held::holds);
    List<Found> all = new ArrayList<>();
    List<String> notReady = new ArrayList<>();
    UncheckedIOException damage = null;
    for (Candidate candidate : cubes) {
      CubeDefinition cube = candidate.cube().definition();
      try {
        if (cube.model().lookups().keySet().stream().anyMatch(hasColumns)) {
          if (candidate.ready().isEmpty()) {
            notReady.add(cube.name() + " " + candidate.whyNotReady());
          }
          lookupsOf(candidate)
              .of(table.name())
              .filter(lookup -> hasColumns.test(lookup.table()))
              .ifPresent(lookup -> all.add(new Found(cube, lookup)));
        }
      } catch (UncheckedIOException e) {
        damage = DamagedCube.unlessCancelled(e);
      }
    }
    if (all.isEmpty() && damage != null) {
      throw damage;
    } else if (all.isEmpty() && !notReady.isEmpty()) {
      throw new UnanswerableException(
          "No cube can answer this exactly: %s.".formatted(String.join("; ", notReady)));
    } else if (all.isEmpty()) {
      throw new UnanswerableException(
          "No cube can answer this: none has been built with %s as its fact table, or with these columns of it as a lookup. Define a cube on it, and build that."
              .formatted(table.name()));
    }
    // A cube's null strings change its snapshot's values, so a cube without any comes first.
    Found best =
        Collections.max(
            all,
            Comparator.comparing((Found found) -> found.cube().nullStrings().isEmpty())
                .thenComparingLong(found -> CubeSnapshots.readAt(found.lookup().segment())));
    List<String> names = columns.stream().map(Column::name).toList();
    return new SnapshotInput(best.cube().name(), best.lookup(), names, types);
  }
}
