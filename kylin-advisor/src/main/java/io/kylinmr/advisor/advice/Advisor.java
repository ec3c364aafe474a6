package io.kylinmr.advisor.advice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import io.kylinmr.advisor.AdvisorSettings;
import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.estimate.Estimate;
import io.kylinmr.advisor.estimate.Sizes;
import io.kylinmr.advisor.sample.Dependencies;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** These speed no query up, so they must save bytes. */
  private static final Set<Advice.Kind> ONLY_FOR_SIZE =
      Set.of(Advice.Kind.DERIVED, Advice.Kind.MANDATORY, Advice.Kind.JOINT, Advice.Kind.HIERARCHY);

  private final CubeDraft draft;
  private final Design original;
  private final RowSample sample;
  private final Dependencies dependencies;
  private final Variants variants;
  private final List<String> notes = new ArrayList<>();

  /**
   * Reads the definition, and tries it on the sample.
   *
   * @param reader reads a cube_desc in the draft's project
   * @param sample with the {@link #columnsToSample}
   */
  public Advisor(ObjectNode written, Function<String, CubeDraft> reader, RowSample sample) {
    this.sample = sample;
    draft = reader.apply(written.toString());
    original = Design.of(draft);
    dependencies = new Dependencies(sample);
    variants = new Variants(written, draft, reader, sample);
  }

  public static Set<ColumnRef> columnsToSample(CubeDefinition cube, Evidence evidence) {
    return Stream.of(
            cube.flatColumns().stream(),
            DataIdeas.foreignKeys(cube),
            evidence.refused().stream()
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
   * @param only the ids of the proposals to put into the definition; null for all
   */
  public Advice advise(
      Evidence evidence, int minQueries, @Nullable Long budget, @Nullable List<String> only) {
    Estimate before = variants.sizes(original).total();
    Wants wants = new Wants(draft.definition(), sample, evidence.refused());
    boolean enough = evidence.size() >= minQueries;
    noteEvidence(evidence, minQueries, wants);
    Demand demand =
        new Demand(
            enough
                ? Stream.concat(evidence.asks().stream(), wants.asks().stream()).toList()
                : List.of(),
            original.columns());
    List<Idea> ideas = new ArrayList<>(enough ? wants.ideas(variants::cube) : List.of());
    if (sample.size() > 0) {
      ideas.addAll(ideas(demand, before, budget));
    }
    ideas.sort(Comparator.comparing(Idea::kind));
    Map<Idea, Advice.Proposal> proposals = new LinkedHashMap<>();
    Design all = original;
    for (Idea idea : ideas) {
      try {
        Design next = idea.change().apply(all);
        Design alone = all.equals(original) ? next : idea.change().apply(original);
        if (!next.equals(all) && !alone.equals(original)) {
          Advice.Proposal proposal = weigh(idea, alone, before, demand);
          if (!ONLY_FOR_SIZE.contains(idea.kind()) || proposal.bytesSaved() > 0) {
            proposals.put(idea, proposal);
            all = next;
          }
        }
      } catch (InvalidInputException e) {
        notes.add("Not proposed: %s. %s".formatted(idea.reason(), e.getMessage()));
      }
    }
    Design chosen = only == null ? all : select(List.copyOf(proposals.keySet()), only);
    Estimate after = variants.sizes(chosen).total();
    if (only == null && budget != null && after.bytes() > budget) {
      throw tooSmall(budget, chosen);
    }
    return new Advice(
        List.copyOf(proposals.values()),
        variants.json().whole(chosen),
        before,
        after,
        evidence.size(),
        notes);
  }

  /** For a new cube: the row key and the cuboids for these queries, and for some like them. */
  public Advice fit(List<Ask> asks, @Nullable Long budget) {
    Design ordered = original.withOrder(new KeyIdeas(sample, asks).order(draft.definition()));
    Sizes sizes = variants.sizes(ordered);
    CuboidChoice choice =
        new CuboidChoice(sizes, new Demand(asks, ordered.columns()), dependencies);
    Design design =
        ordered.withOnlyCuboids(
            budget == null
                ? choice.within(USUAL_EXPANSION * sizes.sourceBytes(), true)
                : choice.within(budget, false));
    Estimate after = variants.sizes(design).total();
    if (budget != null && after.bytes() > budget) {
      throw tooSmall(budget, design);
    }
    return new Advice(List.of(), variants.json().whole(design), after, after, asks.size(), notes);
  }

  private InvalidInputException tooSmall(long budget, Design design) {
    Sizes sizes = variants.sizes(design);
    return new InvalidInputException(
        "A budget of %s is too small for cube '%s': its base cuboid alone takes about %s. Raise it, or remove dimensions."
            .formatted(
                Words.size((double) budget),
                draft.definition().name(),
                Words.size(sizes.bytes(sizes.draft().rules().base()))));
  }

  private void noteEvidence(Evidence evidence, int minQueries, Wants wants) {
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
          wants.ideas(variants::cube).stream().flatMap(idea -> idea.subjects().stream()).toList();
      if (!wanted.isEmpty()) {
        notes.add("So far, refused queries have wanted %s.".formatted(Words.list(wanted)));
      }
    } else if (evidence.borrowed()) {
      notes.add(
          "This cube has answered no logged query, so those of its model's other cubes count.");
    }
  }

  private List<Idea> ideas(Demand demand, Estimate before, @Nullable Long budget) {
    CubeDefinition cube = draft.definition();
    List<Idea> ideas = new ArrayList<>(DataIdeas.of(draft, sample, dependencies));
    Design thinned = apply(ideas);
    KeyIdeas keys = new KeyIdeas(sample, demand.seen());
    ideas.add(keys.reorder(cube, variants::cube));
    Optional<ColumnRef> shardBy =
        keys.shardBy(
            cube, original.columns().stream().filter(thinned.columns()::contains).toList());
    if (before.regions() > 1) {
      shardBy.ifPresent(column -> ideas.add(keys.shard(column, before.regions())));
    } else {
      shardBy.ifPresent(
          column ->
              notes.add(
                  "%s would suit shard-by, once a segment has several regions.".formatted(column)));
    }
    List<Ask> seen = demand.seen();
    for (ColumnRef column : original.columns()) {
      if (!seen.isEmpty()
          && seen.stream().allMatch(ask -> ask.on(cube).orElse(ask).needed().contains(column))) {
        ideas.add(
            Idea.about(
                Advice.Kind.MANDATORY,
                List.of(column),
                "All %s logged queries need %s, so make it mandatory"
                    .formatted(Words.count(seen.size()), column),
                design -> design.withGroups(group -> group.withMandatory(column))));
      }
    }
    if (budget != null) {
      ideas.add(
          withinBudget(
              demand, (double) budget, design -> !seen.isEmpty() || isOver(design, budget)));
    } else if (seen.isEmpty()) {
      Sizes sizes = variants.sizes(original);
      double standard =
          Math.max(USUAL_EXPANSION * before.sourceBytes(), 2 * sizes.bytes(draft.rules().base()));
      ideas.add(withinBudget(demand, standard, design -> variants.sizes(design).draft().tooMany()));
    } else {
      ideas.add(dropUnread(demand));
      ideas.add(
          Idea.about(
              Advice.Kind.ADD_CUBOIDS,
              List.of(),
              "Add cuboids for the logged queries that read several times the cells that they need",
              design -> design.withCuboids(choice(design, demand).forSlowQueries())));
    }
    return ideas;
  }

  private boolean isOver(Design design, long budget) {
    Estimate estimate = variants.sizes(design).total();
    return estimate.tooMany() || estimate.bytes() > budget;
  }

  private Idea withinBudget(Demand demand, double budget, Predicate<Design> needed) {
    return Idea.about(
        Advice.Kind.BUDGET,
        List.of(),
        "List the cuboids that fit in %s and save the most for each byte, for %s"
            .formatted(
                Words.size(budget),
                demand.seen().isEmpty()
                    ? "queries of any one to three dimensions"
                    : "the logged queries and ones like them"),
        design ->
            needed.test(design)
                ? design.withOnlyCuboids(choice(design, demand).within(budget, false))
                : design);
  }

  private Idea dropUnread(Demand demand) {
    return Idea.about(
        Advice.Kind.DROP_CUBOIDS,
        List.of(),
        "Drop the cuboids that no logged query reads, except those that queries like them would need most",
        design -> {
          Design fewer = design.withOnlyCuboids(choice(design, demand).inUse());
          Estimate now = variants.sizes(design).total();
          return now.tooMany()
                  || variants.sizes(fewer).total().bytes() < (1 - WORTH_DROPPING) * now.bytes()
              ? fewer
              : design;
        });
  }

  private CuboidChoice choice(Design design, Demand demand) {
    return new CuboidChoice(variants.sizes(design), demand, dependencies);
  }

  private Design select(List<Idea> ideas, List<String> only) {
    List<String> ids = ideas.stream().map(Idea::id).toList();
    List<String> unknown = Design.minus(only, ids);
    if (!unknown.isEmpty()) {
      throw new InvalidInputException(
          "There is no proposal %s. %s"
              .formatted(
                  Words.list(unknown),
                  ids.isEmpty() ? "This cube has none." : "Choose from " + Words.list(ids) + "."));
    }
    return apply(ideas.stream().filter(idea -> only.contains(idea.id())).toList());
  }

  private Design apply(List<Idea> ideas) {
    Design design = original;
    for (Idea idea : ideas) {
      design = idea.change().apply(design);
    }
    return design;
  }

  private Advice.Proposal weigh(Idea idea, Design alone, Estimate before, Demand demand) {
    Estimate after = variants.sizes(alone).total();
    CubeDefinition cube = draft.definition();
    List<Ask> asks = demand.typical().stream().filter(ask -> ask.on(cube).isPresent()).toList();
    double cellsBefore = new Reads(variants.sizes(original)).meanCells(asks);
    double cellsAfter = new Reads(variants.sizes(alone)).meanCells(asks);
    boolean sameCells = idea.kind() == Advice.Kind.ROW_KEY || idea.kind() == Advice.Kind.SHARD_BY;
    Saving saving =
        new Saving(
            before.cuboids() - after.cuboids(),
            sameCells ? 0 : before.bytes() - after.bytes(),
            cellsBefore,
            cellsAfter);
    return new Advice.Proposal(
        idea.id(),
        idea.kind(),
        idea.subjects(),
        idea.reason() + ": " + saving + ".",
        saving.cuboids(),
        saving.bytes(),
        cellsBefore - cellsAfter,
        variants.json().patch(alone));
  }
}
