package io.kylinmr.advisor.fromsql;

import com.google.common.collect.Sets;
import io.kylinmr.advisor.advice.CuboidWorth;
import io.kylinmr.advisor.advice.Evidence;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.catalog.Drafts;
import io.kylinmr.cube.cuboid.CuboidRules;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryPart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Designs the model of one fact table, and as few cubes of it as hold its queries' dimensions. */
final class StarDesigner {
  /** One part of a query, and the joins that a model makes for it. */
  record Placed(int query, QueryPart part, JoinTree tree) {}

  private final Drafts drafts;
  private final ModelDraft draft;
  private final Model model;
  private final RowSample sample;
  private final List<Demand> demands = new ArrayList<>();
  private final List<CubeDesigner> cubes = new ArrayList<>();

  StarDesigner(String name, List<Placed> star, Drafts drafts, Sampler sampler)
      throws IOException, InterruptedException {
    this.drafts = drafts;
    draft = new ModelDraft(name, star.stream().map(Placed::tree).toList());
    model = drafts.model(draft.json().toString());
    Set<ColumnRef> columns = new LinkedHashSet<>();
    star.forEach(placed -> Evidence.columnsOf(placed.part(), model).forEach(columns::add));
    for (Join join : model.joins()) {
      columns.addAll(join.foreignKey());
      columns.add(join.primaryKey().get(0));
    }
    if (columns.isEmpty()) {
      columns.add(Sampler.column(model.fact(), model.fact().columns().get(0).name()));
    }
    sample = sampler.sample(model, columns);
    for (Placed placed : star) {
      demands.add(
          Demand.of(placed.query(), placed.part(), draft.innerIn(placed.tree()), model, sample));
    }
  }

  ModelDraft model() {
    return draft;
  }

  /** Gives each part a cube. Returns why none can answer some queries, by their numbers. */
  Map<Integer, String> arrange() {
    CuboidWorth worth = new CuboidWorth(sample);
    List<Demand> aggregates = forCuboids(worth);
    DerivedColumns derived =
        new DerivedColumns(model, aggregates.stream().map(Demand::dimensions).toList(), worth);
    Map<Integer, String> reasons = new HashMap<>();
    // Rows come last, or they would pass for the answer to a part that a cuboid should give.
    List<Demand> rest = new ArrayList<>(demands);
    for (Demand demand : aggregates) {
      if (refusalOf(() -> addCuboid(demand, derived)).isEmpty()) {
        rest.remove(demand);
      }
    }
    for (Demand demand : rest) {
      CubeDesigner first =
          cubes.isEmpty() ? new CubeDesigner(model, drafts, sample, derived) : cubes.get(0);
      refusalOf(() -> first.addRows(demand))
          .ifPresentOrElse(
              why ->
                  refusalOf(() -> addCuboid(demand, derived))
                      .ifPresent(too -> reasons.put(demand.query(), why)),
              () -> adopt(first));
    }
    return reasons;
  }

  /**
   * The parts that get cuboids. Once rows are kept anyway, one that is not instant gets none if it
   * would blow up the base cuboid, which has the dimensions of them all.
   */
  private List<Demand> forCuboids(CuboidWorth worth) {
    List<Demand> worthwhile =
        demands.stream()
            .filter(demand -> computes(demand.needs()))
            .filter(
                demand -> !demand.needs().singleRows() && worth.isWorthwhile(demand.dimensions()))
            .toList();
    if (worthwhile.size() == demands.size()) {
      return worthwhile;
    }
    List<Demand> chosen = new ArrayList<>(worthwhile);
    Set<ColumnRef> base = new HashSet<>();
    for (Demand demand :
        worthwhile.stream()
            .sorted(Comparator.comparingDouble(one -> sample.distinct(one.dimensions())))
            .toList()) {
      Set<ColumnRef> wider = Sets.union(base, demand.dimensions());
      if (worth.isInstant(demand.dimensions())
          || worth.isWorthwhile(wider)
          || worth.growsLittle(base, wider)) {
        base.addAll(demand.dimensions());
      } else {
        chosen.remove(demand);
      }
    }
    return chosen;
  }

  private boolean computes(QueryPart.Needs needs) {
    return needs.measures().stream().allMatch(measure -> sample.computes(measure.column()));
  }

  /** To the cube whose row key it lengthens least, or else to a new one. */
  private void addCuboid(Demand demand, DerivedColumns derived) {
    Set<ColumnRef> wanted = demand.dimensions();
    CubeDesigner cube =
        cubes.stream()
            .filter(any -> any.widthWith(wanted) <= CuboidRules.MAX_COLUMNS)
            .min(Comparator.comparingInt(any -> any.widthWith(wanted) - any.widthWith(Set.of())))
            .orElseGet(() -> new CubeDesigner(model, drafts, sample, derived));
    cube.addCuboid(demand);
    adopt(cube);
  }

  private void adopt(CubeDesigner cube) {
    if (!cubes.contains(cube)) {
      cubes.add(cube);
    }
  }

  private static Optional<String> refusalOf(Runnable attempt) {
    try {
      attempt.run();
      return Optional.empty();
    } catch (InvalidInputException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /** The first cube is named as the model is, and the others by {@code freeName}. */
  List<Designed.Cube> finish(UnaryOperator<String> freeName, @Nullable Long budget) {
    List<Designed.Cube> finished = new ArrayList<>();
    for (CubeDesigner cube : cubes) {
      String name = finished.isEmpty() ? model.name() : freeName.apply(model.name());
      finished.add(cube.finish(name, draft.json(), budget));
    }
    return finished;
  }

  /** What to tell the user about the model and its cubes. */
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    PartitionChoice.of(model, demands.stream().map(Demand::needs).toList(), sample)
        .ifPresent(date -> notes.add(date.proposal(model)));
    cubes.get(0).warning(model.name()).ifPresent(notes::add);
    if (cubes.size() > 1) {
      notes.add(
          "Model %s has %d cubes, since a row key holds at most %d columns."
              .formatted(model.name(), cubes.size(), CuboidRules.MAX_COLUMNS));
    }
    return notes;
  }
}
