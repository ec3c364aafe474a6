package io.kylinmr.advisor.advice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import io.kylinmr.advisor.AdvisorSettings;
import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.estimate.Estimate;
import io.kylinmr.advisor.estimate.Estimator;
import io.kylinmr.advisor.estimate.Sizes;
import io.kylinmr.advisor.sample.Dependencies;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Advises on one cube_desc. It enumerates no lattice, so the definition may be far too large to
 * apply.
 */
public final class Advisor {
  /** Fewer cuboids are worth proposing only if they save this share of the bytes. */
  private static final double WORTH_DROPPING = 0.1;

  /** Where a budget is needed and none is given, it is this many times the source. */
  private static final double USUAL_EXPANSION = 3;

  private final CubeDraft draft;
  private final Design original;
  private final RowSample sample;
  private final Dependencies dependencies;
  private final DesignJson json;
  private final Function<String, CubeDraft> reader;
  private final Estimator estimator;
  private final Map<Design, Sizes> sized = new HashMap<>();
  private final List<String> notes = new ArrayList<>();

  /**
   * Reads the definition, and tries it on the sample.
   *
   * @param reader reads a cube_desc in the draft's project
   * @param sample with the {@link #columnsToSample}
   */
  public Advisor(ObjectNode written, Function<String, CubeDraft> reader, RowSample sample) {
    this.sample = sample;
    this.reader = reader;
    draft = reader.apply(written.toString());
    original = Design.of(draft);
    dependencies = new Dependencies(sample);
    json = new DesignJson(written, draft);
    estimator = new Estimator(draft, sample);
    sized.put(original, estimator.sizes(draft));
  }

  public static Set<ColumnRef> columnsToSample(CubeDefinition cube, Evidence evidence) {
    return Stream.of(
            cube.flatColumns().stream(),
            DataSuggestions.foreignKeys(cube),
            evidence.refused().isEmpty()
                ? Stream.<ColumnRef>empty()
                : cube.model().joins().stream().flatMap(join -> join.foreignKey().stream()),
            Stream.concat(evidence.refused().stream(), evidence.fromRows().stream())
                .distinct()
                .flatMap(part -> Evidence.columnsOf(part, cube.model())))
        .flatMap(some -> some)
        .collect(ImmutableSet.toImmutableSet());
  }

  /**
   * Proposes what the data and the queries suggest.
   *
   * @param minQueries with less evidence than this, only the data counts
   * @param budget the most bytes that the cube may take
   * @param only the ids of the proposals to put into the definition; null for all but those that
   *     publish single rows, since any reader can fill the log with queries that want them
   */
  public Advice advise(
      Evidence evidence, int minQueries, @Nullable Long budget, @Nullable List<String> only) {
    Estimate before = sizes(original).total();
    RefusedQueries refusals =
        new RefusedQueries(draft, sample, evidence, design -> read(design).definition());
    boolean enough = evidence.size() >= minQueries;
    noteEvidence(evidence, minQueries, refusals);
    QueryWorkload workload =
        new QueryWorkload(
            enough
                ? Stream.concat(evidence.shapes().stream(), refusals.shapes().stream()).toList()
                : List.of(),
            original.columns());
    List<Suggestion> suggestions = new ArrayList<>(enough ? refusals.suggestions() : List.of());
    if (sample.size() > 0) {
      suggestions.addAll(suggestions(workload, before, budget));
    }
    suggestions.sort(Comparator.comparing(Suggestion::kind));
    Map<Suggestion, Advice.Proposal> proposals = new LinkedHashMap<>();
    Design all = original;
    for (Suggestion suggestion : suggestions) {
      try {
        Design next = suggestion.change().apply(all);
        Design alone = all.equals(original) ? next : suggestion.change().apply(original);
        if (!next.equals(all) && !alone.equals(original)) {
          Effect effect = effect(suggestion.kind(), original, alone, workload);
          if (isGain(suggestion.kind(), effect, all, next, workload, budget)) {
            proposals.put(suggestion, proposal(suggestion, effect, alone));
            if (!publishesRows(suggestion, alone)) {
              all = next;
            } else if (only == null) {
              notes.add(
                  "The proposal %s publishes single rows, so it is taken only when it is chosen, as by `advise --only %1$s`."
                      .formatted(suggestion.id()));
            }
          }
        }
      } catch (InvalidInputException e) {
        notes.add("Not proposed: %s. %s".formatted(suggestion.reason(), e.getMessage()));
      }
    }
    Design chosen = only == null ? all : select(List.copyOf(proposals.keySet()), only);
    Estimate after = estimateWithin(only == null ? budget : null, chosen);
    return new Advice(
        List.copyOf(proposals.values()), json.whole(chosen), before, after, evidence.size(), notes);
  }

  private boolean publishesRows(Suggestion suggestion, Design alone) {
    return suggestion.kind() == Advice.Kind.KEEP_ROWS || !newInRows(alone).isEmpty();
  }

  /** Kept rows have every dimension, so a new one can be listed row by row too. */
  private List<ColumnRef> newInRows(Design design) {
    return new KeptColumns(draft.definition().model(), sample)
        .beyond(draft.definition().rowColumns(), read(design).definition().rowColumns());
  }

  /** For a new cube: the row key and the cuboids for these queries, and for some like them. */
  public Advice fit(List<QueryShape> shapes, @Nullable Long budget) {
    Design ordered =
        original.withOrder(new RowKeySuggestions(sample, shapes).order(draft.definition()));
    Sizes sizes = sizes(ordered);
    CuboidRecommender recommender =
        new CuboidRecommender(sizes, new QueryWorkload(shapes, ordered.columns()), dependencies);
    Design design =
        ordered.withOnlyCuboids(
            budget == null
                ? recommender.within(USUAL_EXPANSION * sizes.sourceBytes(), true)
                : recommender.within(budget, false));
    Estimate after = estimateWithin(budget, design);
    return new Advice(List.of(), json.whole(design), after, after, shapes.size(), notes);
  }

  /** Reads the design as {@code apply} would, so an invalid one fails here. */
  private Sizes sizes(Design design) {
    return sized.computeIfAbsent(design, same -> estimator.sizes(read(design)));
  }

  private CubeDraft read(Design design) {
    return reader.apply(json.whole(design).toString());
  }

  private CubeDefinition definition(Design design) {
    return sizes(design).draft().definition();
  }

  /** The design's estimate, which must be within the budget if there is one. */
  private Estimate estimateWithin(@Nullable Long budget, Design design) {
    Sizes sizes = sizes(design);
    Estimate estimate = sizes.total();
    if (budget != null && estimate.bytes() > budget) {
      throw new InvalidInputException(
          "A budget of %s is too small for cube '%s': its base cuboid alone takes about %s. Raise it, or remove dimensions."
              .formatted(
                  Words.size((double) budget),
                  draft.definition().name(),
                  Words.size(sizes.bytes(sizes.draft().rules().base()))));
    }
    return estimate;
  }

  private void noteEvidence(Evidence evidence, int minQueries, RefusedQueries refusals) {
    if (sample.size() == 0) {
      notes.add("The source has no rows in this range, so there is no data to go by.");
    }
    if (evidence.size() < minQueries) {
      notes.add(
          "The log has %s for this cube. Advice from queries needs %d (%s)."
              .formatted(
                  Words.count(evidence.size(), "query", "queries"),
                  minQueries,
                  AdvisorSettings.MIN_QUERIES.key()));
      List<String> wanted =
          refusals.suggestions().stream()
              .flatMap(
                  one ->
                      one.kind() == Advice.Kind.KEEP_ROWS
                          ? Stream.of("kept rows")
                          : one.subjects().stream())
              .toList();
      if (!wanted.isEmpty()) {
        notes.add("So far, queries have wanted %s.".formatted(Words.list(wanted)));
      }
    } else if (evidence.borrowed()) {
      notes.add(
          "This cube has answered no logged query, so those of its model's other cubes count.");
    }
  }

  private List<Suggestion> suggestions(
      QueryWorkload workload, Estimate before, @Nullable Long budget) {
    CubeDefinition cube = draft.definition();
    List<Suggestion> suggestions = new ArrayList<>(DataSuggestions.of(draft, sample, dependencies));
    Design thinned = apply(suggestions);
    RowKeySuggestions keys = new RowKeySuggestions(sample, workload.seen());
    suggestions.add(keys.reorder(cube, this::definition));
    List<ColumnRef> staying =
        original.columns().stream().filter(thinned.columns()::contains).toList();
    ColumnRef shardBy = keys.shardBy(cube, staying).orElse(null);
    if (shardBy != null && before.regions() > 1) {
      suggestions.add(keys.shard(shardBy, before.regions()));
    } else if (shardBy != null) {
      notes.add("%s would suit shard-by, once a segment has several regions.".formatted(shardBy));
    }
    List<QueryShape> seen = workload.seen();
    for (ColumnRef column : original.columns()) {
      if (!seen.isEmpty()
          && seen.stream()
              .allMatch(shape -> shape.on(cube).orElse(shape).needed().contains(column))) {
        suggestions.add(
            Suggestion.about(
                Advice.Kind.MANDATORY,
                List.of(column),
                "All %s logged queries need %s, so make it mandatory"
                    .formatted(Words.count(seen.size()), column),
                design -> design.withGroups(group -> group.withMandatory(column))));
      }
    }
    if (budget != null) {
      suggestions.add(
          withinBudget(
              workload, (double) budget, design -> !seen.isEmpty() || isOver(design, budget)));
    } else if (seen.isEmpty()) {
      Sizes sizes = sizes(original);
      double standard =
          Math.max(USUAL_EXPANSION * before.sourceBytes(), 2 * sizes.bytes(draft.rules().base()));
      suggestions.add(withinBudget(workload, standard, design -> sizes(design).draft().tooMany()));
    } else {
      suggestions.add(dropUnread(workload));
      suggestions.add(
          Suggestion.about(
              Advice.Kind.ADD_CUBOIDS,
              List.of(),
              "Add cuboids for the logged queries that read several times the cells that they need",
              design -> design.withCuboids(recommender(design, workload).forSlowQueries())));
    }
    return suggestions;
  }

  private boolean isOver(Design design, long budget) {
    Estimate estimate = sizes(design).total();
    return estimate.tooMany() || estimate.bytes() > budget;
  }

  private Suggestion withinBudget(QueryWorkload workload, double budget, Predicate<Design> needed) {
    return Suggestion.about(
        Advice.Kind.BUDGET,
        List.of(),
        "List the cuboids that fit in %s and save the most for each byte, for %s"
            .formatted(
                Words.size(budget),
                workload.seen().isEmpty()
                    ? "queries of any one to three dimensions"
                    : "the logged queries and ones like them"),
        design ->
            needed.test(design)
                ? design.withOnlyCuboids(recommender(design, workload).within(budget, false))
                : design);
  }

  private Suggestion dropUnread(QueryWorkload workload) {
    return Suggestion.about(
        Advice.Kind.DROP_CUBOIDS,
        List.of(),
        "Drop the cuboids that no logged query reads, except those that queries like them would need most",
        design -> {
          Design fewer = design.withOnlyCuboids(recommender(design, workload).inUse());
          Estimate now = sizes(design).total();
          return now.tooMany() || sizes(fewer).total().bytes() < (1 - WORTH_DROPPING) * now.bytes()
              ? fewer
              : design;
        });
  }

  private CuboidRecommender recommender(Design design, QueryWorkload workload) {
    return new CuboidRecommender(sizes(design), workload, dependencies);
  }

  private Design select(List<Suggestion> suggestions, List<String> only) {
    List<String> ids = suggestions.stream().map(Suggestion::id).toList();
    List<String> unknown = Design.minus(only, ids);
    if (!unknown.isEmpty()) {
      throw new InvalidInputException(
          "There is no proposal %s. %s"
              .formatted(
                  Words.list(unknown),
                  ids.isEmpty() ? "This cube has none." : "Choose from " + Words.list(ids) + "."));
    }
    return apply(
        suggestions.stream().filter(suggestion -> only.contains(suggestion.id())).toList());
  }

  private Design apply(List<Suggestion> suggestions) {
    Design design = original;
    for (Suggestion suggestion : suggestions) {
      design = suggestion.change().apply(design);
    }
    return design;
  }

  /** {@code from} has the proposals so far, and {@code to} this one too. */
  private boolean isGain(
      Advice.Kind kind,
      Effect alone,
      Design from,
      Design to,
      QueryWorkload workload,
      @Nullable Long budget) {
    return switch (kind) {
      case ADD_DIMENSION, ADD_MEASURE, KEEP_ROWS, SHARD_BY -> true;
      case DERIVED, MANDATORY, JOINT, HIERARCHY -> alone.isSmallerAtAFairPrice();
      case ROW_KEY -> alone.isFaster() && !effect(kind, from, to, workload).isSlower();
      case ADD_CUBOIDS -> alone.isFaster();
      case DROP_CUBOIDS, BUDGET ->
          isOver(from, budget == null ? Long.MAX_VALUE : budget)
              || alone.isFaster()
              || alone.isSmallerAtAFairPrice();
    };
  }

  private Effect effect(Advice.Kind kind, Design from, Design to, QueryWorkload workload) {
    CubeDefinition cube = definition(from);
    List<QueryShape> typical =
        kind == Advice.Kind.ROW_KEY && workload.seen().isEmpty()
            ? RowKeySuggestions.byDate(cube, workload.typical())
            : workload.typical();
    List<QueryShape> shapes = typical.stream().filter(shape -> shape.on(cube).isPresent()).toList();
    Estimate before = sizes(from).total();
    Estimate after =
        kind == Advice.Kind.ROW_KEY || kind == Advice.Kind.SHARD_BY ? before : sizes(to).total();
    return new Effect(
        before.cuboids() - after.cuboids(),
        before.bytes(),
        after.bytes(),
        new ScanCosts(sizes(from)).meanCells(shapes),
        new ScanCosts(sizes(to)).meanCells(shapes));
  }

  private Advice.Proposal proposal(Suggestion suggestion, Effect effect, Design alone) {
    String warning =
        suggestion.kind() != Advice.Kind.KEEP_ROWS && publishesRows(suggestion, alone)
            ? " %s."
                .formatted(
                    new KeptColumns(draft.definition().model(), sample).warning(newInRows(alone)))
            : "";
    return new Advice.Proposal(
        suggestion.id(),
        suggestion.kind(),
        suggestion.subjects(),
        suggestion.reason() + effect.describe() + warning,
        effect.cuboidsSaved(),
        effect.bytesSaved(),
        effect.cellsBefore() - effect.cellsAfter(),
        json.patch(alone));
  }
}
