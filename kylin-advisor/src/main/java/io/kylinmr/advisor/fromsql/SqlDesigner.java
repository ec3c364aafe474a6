package io.kylinmr.advisor.fromsql;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.advice.Evidence;
import io.kylinmr.advisor.advice.MeasureText;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.catalog.Drafts;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryPart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a model and a cube for each fact table of some queries. */
public final class SqlDesigner {
  private static final int MAX_QUERIES = 1000;

  private record Placed(int query, QueryPart part, JoinTree tree) {}

  private record Star(Table fact, Set<JoinTree.Edge> repeating) {}

  private final Drafts drafts;
  private final Evidence.Parser parser;
  private final Sampler sampler;
  private final SortedMap<Integer, String> reasons = new TreeMap<>();
  private final Map<Star, List<Placed>> stars = new LinkedHashMap<>();

  /** A designer serves one call of {@link #design}. */
  public SqlDesigner(Drafts drafts, Evidence.Parser parser, Sampler sampler) {
    this.drafts = drafts;
    this.parser = parser;
    this.sampler = sampler;
  }

  /**
   * Designs for the queries that cubes can answer, and lists the others.
   *
   * @param name of the first cube; by default that of its fact table
   * @param taken the names of the cubes and models that must not be replaced
   * @param budget the most bytes for each cube
   */
  public Designed design(
      List<String> queries, @Nullable String name, Collection<String> taken, @Nullable Long budget)
      throws IOException, InterruptedException {
    if (queries.isEmpty() || queries.size() > MAX_QUERIES) {
      throw new InvalidInputException(
          "Give 1 to %d queries, not %d.".formatted(MAX_QUERIES, queries.size()));
    }
    if (name != null && taken.stream().anyMatch(name::equalsIgnoreCase)) {
      throw new InvalidInputException(
          "There is already a cube or a model called '%s'. Choose another name.".formatted(name));
    }
    ListMultimap<Integer, QueryPart> parts = LinkedListMultimap.create();
    for (int query = 1; query <= queries.size(); query++) {
      try {
        parts.putAll(query, parser.partsOf(queries.get(query - 1)));
      } catch (InvalidInputException e) {
        reasons.put(query, String.valueOf(e.getMessage()));
      }
    }
    TableSamples samples = new TableSamples(parts.values(), sampler);
    parts.forEach((query, part) -> place(query, part, samples));
    dropLookups();
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(taken);
    List<Designed.Cube> cubes = new ArrayList<>();
    for (List<Placed> star :
        stars.values().stream().sorted(Comparator.comparingInt(some -> -some.size())).toList()) {
      String table = star.get(0).tree().fact().name().name().toLowerCase(Locale.ROOT);
      String own =
          name != null && cubes.isEmpty()
              ? Node.checkName(name)
              : ModelDraft.freeName(table, free -> !names.contains(free));
      names.add(own);
      cube(own, star, budget).ifPresent(cubes::add);
    }
    return new Designed(
        cubes,
        reasons.entrySet().stream()
            .map(
                each ->
                    new Designed.Unanswerable(
                        each.getKey(), queries.get(each.getKey() - 1), each.getValue()))
            .toList(),
        cubes.isEmpty()
            ? List.of()
            : List.of(
                "Each build reads all rows. To build by date, give the model a partition_desc before the first."));
  }

  private void place(int query, QueryPart part, TableSamples samples) {
    JoinTree tree = JoinTree.of(part, samples).orElse(null);
    // Of tables that no equality joins, the planner may start from any, and reads the others' rows.
    if (tree == null || (tree.edges().isEmpty() && part.uses().size() > 1)) {
      part.tables().forEach(alone -> place(query, alone, samples));
      return;
    }
    stars
        .computeIfAbsent(new Star(tree.fact(), tree.repeating()), first -> new ArrayList<>())
        .add(new Placed(query, part, tree));
    needs(part, tree).orElseThrow().rest().forEach(alone -> place(query, alone, samples));
  }

  /** What a part needs of a model that has only its own joins. */
  private Optional<QueryPart.Needs> needs(QueryPart part, JoinTree tree) {
    Model own = drafts.model(new ModelDraft(List.of(tree)).json("own").toString());
    return part.needs(own, Evidence.UNKNOWN_DATA);
  }

  /** A lookup that is queried alone needs no cube, since its snapshot answers. */
  private void dropLookups() {
    Set<Table> lookups =
        stars.values().stream()
            .flatMap(List::stream)
            .flatMap(placed -> placed.tree().edges().stream())
            .filter(edge -> edge.path().unique())
            .map(edge -> edge.path().table())
            .collect(Collectors.toSet());
    stars
        .values()
        .removeIf(star -> star.stream().allMatch(placed -> isPlainLookup(placed, lookups)));
  }

  private boolean isPlainLookup(Placed placed, Set<Table> lookups) {
    return lookups.contains(placed.tree().fact())
        && placed.tree().edges().isEmpty()
        && needs(placed.part(), placed.tree()).stream()
            .flatMap(needs -> needs.measures().stream())
            .allMatch(MeasureText::followsFromDimension);
  }

  private Optional<Designed.Cube> cube(String name, List<Placed> star, @Nullable Long budget)
      throws IOException, InterruptedException {
    ModelDraft joins = new ModelDraft(star.stream().map(Placed::tree).toList());
    ObjectNode model = joins.json(name);
    CubeDesigner cube =
        new CubeDesigner(
            drafts.model(model.toString()),
            drafts,
            star.stream().map(Placed::part).toList(),
            sampler);
    Set<Integer> served = new TreeSet<>();
    for (Placed placed : star) {
      try {
        cube.add(
            placed.part(),
            placed.tree().edges().stream()
                .filter(edge -> !edge.optional())
                .map(edge -> joins.aliasOf(edge.path()))
                .collect(Collectors.toSet()));
        served.add(placed.query());
      } catch (InvalidInputException e) {
        reasons.put(placed.query(), String.valueOf(e.getMessage()));
      }
    }
    if (served.isEmpty()) {
      return Optional.empty();
    }
    Advice fitted = cube.finish(budget);
    served.removeAll(reasons.keySet());
    return Optional.of(
        new Designed.Cube(name, model, fitted.cubeDesc(), List.copyOf(served), fitted.after()));
  }
}
