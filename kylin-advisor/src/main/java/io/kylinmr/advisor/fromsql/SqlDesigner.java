package io.kylinmr.advisor.fromsql;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import io.kylinmr.advisor.advice.Evidence;
import io.kylinmr.advisor.advice.MeasureText;
import io.kylinmr.advisor.fromsql.StarDesigner.Placed;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.catalog.Drafts;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Makes a model and its cubes for each fact table of some queries. It serves one call. */
public final class SqlDesigner {
  private static final int MAX_QUERIES = 1000;

  /** The snapshot of a larger table answers too slowly to stand in for a cuboid. */
  private static final double SMALL_LOOKUP = 100_000;

  private final Drafts drafts;
  private final Evidence.Parser parser;
  private final Sampler sampler;
  private final long snapshotLimit;
  private final SortedMap<Integer, String> reasons = new TreeMap<>();
  private final List<Placed> parts = new ArrayList<>();
  private final List<StarDesigner> stars = new ArrayList<>();
  private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** {@code snapshotLimit} is the most bytes that a lookup may have. */
  public SqlDesigner(Drafts drafts, Evidence.Parser parser, Sampler sampler, long snapshotLimit) {
    this.drafts = drafts;
    this.parser = parser;
    this.sampler = sampler;
    this.snapshotLimit = snapshotLimit;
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
    ListMultimap<Integer, QueryPart> parsed = LinkedListMultimap.create();
    for (int query = 1; query <= queries.size(); query++) {
      try {
        parsed.putAll(query, parser.partsOf(queries.get(query - 1)));
      } catch (InvalidInputException e) {
        reasons.put(query, String.valueOf(e.getMessage()));
      }
    }
    TableSamples samples = new TableSamples(parsed.values(), sampler, snapshotLimit);
    for (Map.Entry<Integer, QueryPart> part : parsed.entries()) {
      place(part.getKey(), part.getValue(), samples);
    }
    // A query with a part that no cube can answer must leave no trace in the others' cubes.
    do {
      stars.clear();
      names.clear();
      names.addAll(taken);
      arrange(name == null ? null : Node.checkName(name), samples);
    } while (parts.removeIf(placed -> reasons.containsKey(placed.query())));
    List<Designed.Cube> cubes = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (StarDesigner star : stars) {
      notes.addAll(star.notes());
      cubes.addAll(star.finish(model -> ModelDraft.freeName(model, names::add), budget));
    }
    List<Designed.Unanswerable> unanswerable = new ArrayList<>();
    reasons.forEach(
        (query, why) ->
            unanswerable.add(new Designed.Unanswerable(query, queries.get(query - 1), why)));
    return new Designed(cubes, unanswerable, notes);
  }

  /**
   * The planner starts from the cube that has the most of a part's tables, and reads the rows of
   * the others. Unless one has over half of them, that may be any that is not optional.
   */
  private void place(int query, QueryPart part, TableSamples samples)
      throws IOException, InterruptedException {
    JoinTree tree = JoinTree.of(part, samples).orElse(null);
    List<QueryPart> alone = part.tables();
    if (tree != null) {
      List<QueryPart> rest = part.needs(ownModel(tree), Evidence.UNKNOWN_DATA).orElseThrow().rest();
      long starts = part.uses().stream().filter(use -> !use.optional()).count();
      if (starts == 1 || 2 * rest.size() < alone.size()) {
        parts.add(new Placed(query, part, tree));
        alone = rest;
      }
    }
    for (QueryPart table : alone) {
      place(query, table, samples);
    }
  }

  /** A model that has only one part's joins. */
  private Model ownModel(JoinTree tree) {
    return drafts.model(new ModelDraft("own", List.of(tree)).json().toString());
  }

  /** A table that is some part's lookup comes after the others, whose snapshots may serve it. */
  private void arrange(@Nullable String firstName, TableSamples samples)
      throws IOException, InterruptedException {
    Multiset<Table> joined = HashMultiset.create();
    parts.forEach(placed -> placed.tree().tables().skip(1).forEach(joined::add));
    ListMultimap<Table, Placed> byFact = Multimaps.index(parts, placed -> placed.tree().fact());
    for (Table fact :
        byFact.keySet().stream()
            .sorted(
                Comparator.<Table>comparingDouble(
                        table -> joined.contains(table) ? 1 / (1 + samples.rows(table)) : 0)
                    .thenComparingInt(table -> -byFact.get(table).size()))
            .toList()) {
      List<Placed> star = byFact.get(fact);
      boolean snapshotsServe = star.stream().allMatch(this::isInSnapshots);
      if (snapshotsServe && samples.rows(fact) <= SMALL_LOOKUP) {
        star.forEach(this::publish);
        continue;
      }
      String name =
          firstName != null && stars.isEmpty()
              ? firstName
              : ModelDraft.freeName(
                  fact.name().name().toLowerCase(Locale.ROOT), free -> !names.contains(free));
      StarDesigner designer = new StarDesigner(name, star, drafts, sampler);
      reasons.putAll(designer.arrange());
      names.add(name);
      stars.add(designer);
    }
  }

  /** Whether earlier models have all its tables as lookups, and it needs no sketch. */
  private boolean isInSnapshots(Placed placed) {
    return placed.tree().tables().allMatch(table -> modelWith(table).isPresent())
        && placed
            .part()
            .needs(ownModel(placed.tree()), Evidence.UNKNOWN_DATA)
            .orElseThrow()
            .measures()
            .stream()
            .allMatch(MeasureText::followsFromDimension);
  }

  private Optional<ModelDraft> modelWith(Table lookup) {
    return stars.stream()
        .map(StarDesigner::model)
        .filter(model -> model.lookupOf(lookup).isPresent())
        .findFirst();
  }

  private void publish(Placed placed) {
    Model own = ownModel(placed.tree());
    List<ColumnRef> read =
        List.copyOf(placed.part().needs(own, Evidence.UNKNOWN_DATA).orElseThrow().columns());
    for (ColumnRef column : FlatTable.columnsRead(own, read)) {
      Table table = own.table(column.alias());
      ModelDraft model = modelWith(table).orElseThrow();
      model.publish(model.lookupOf(table).orElseThrow(), column.name());
    }
  }
}
