package io.kylinmr.advisor.fromsql;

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
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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
      columns.add(TableSamples.column(model.fact(), model.fact().columns().get(0).name()));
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
    Map<Integer, String> reasons = new HashMap<>();
    DerivedColumns derived =
        new DerivedColumns(
            model, demands.stream().map(Demand::dimensions).toList(), new CuboidWorth(sample));
    for (Demand demand : demands) {
      CubeDesigner cube =
          cubes.stream()
              .filter(any -> any.widthWith(demand.dimensions()) <= CuboidRules.MAX_COLUMNS)
              .min(
                  Comparator.comparingInt(
                      any -> any.widthWith(demand.dimensions()) - any.widthWith(Set.of())))
              .orElseGet(() -> new CubeDesigner(model, drafts, sample, derived));
      try {
        cube.add(demand);
        if (!cubes.contains(cube)) {
          cubes.add(cube);
        }
      } catch (InvalidInputException e) {
        reasons.put(demand.query(), String.valueOf(e.getMessage()));
      }
    }
    return reasons;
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

  /** Proposes the partition column. Returns what to tell the user about the model and its cubes. */
  List<String> notes(Sampler sampler, Clock clock) throws IOException, InterruptedException {
    List<String> notes = new ArrayList<>();
    Optional<PartitionChoice> date =
        PartitionChoice.of(model, demands.stream().map(Demand::needs).toList(), sample);
    if (date.isPresent()) {
      notes.add(date.get().propose(model, draft.json(), sample, sampler, clock));
    }
    if (cubes.size() > 1) {
      notes.add(
          "Model %s has %d cubes, since a row key holds at most %d columns."
              .formatted(model.name(), cubes.size(), CuboidRules.MAX_COLUMNS));
    }
    return notes;
  }
}
