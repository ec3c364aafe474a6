package io.kylinmr.advisor.fromsql;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.advice.Advisor;
import io.kylinmr.advisor.advice.KeptColumns;
import io.kylinmr.advisor.advice.MeasureText;
import io.kylinmr.advisor.advice.QueryShape;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.catalog.Drafts;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryPart;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what one new cube holds, and has the planner confirm each query. */
final class CubeDesigner {
  private record Contents(
      Set<ColumnRef> dimensions, Set<QueryPart.Wanted> measures, Set<ColumnRef> rowColumns) {
    Contents with(Set<ColumnRef> keys, Set<QueryPart.Wanted> wanted, Set<ColumnRef> kept) {
      return new Contents(
          Sets.union(dimensions, keys).immutableCopy(),
          Sets.union(measures, wanted).immutableCopy(),
          Sets.union(rowColumns, kept).immutableCopy());
    }
  }

  private final Model model;
  private final Function<String, CubeDraft> reader;
  private final RowSample sample;
  private final DerivedColumns derived;
  private final List<Demand> fromCuboids = new ArrayList<>();
  private final List<Demand> fromRows = new ArrayList<>();
  private Contents contents = new Contents(Set.of(), Set.of(), Set.of());

  CubeDesigner(Model model, Drafts drafts, RowSample sample, DerivedColumns derived) {
    this.model = model;
    reader = text -> drafts.cube(text, model);
    this.sample = sample;
    this.derived = derived;
  }

  /** How many columns its row key would have with these dimensions too. */
  int widthWith(Set<ColumnRef> more) {
    return derived.keysOf(Sets.union(contents.dimensions, more)).size();
  }

  /** Adds a part's dimensions and measures, or throws the reason why they do not answer it. */
  void addCuboid(Demand demand) {
    confirm(demand, contents.with(demand.dimensions(), demand.needs().measures(), Set.of()));
    fromCuboids.add(demand);
  }

  /** Likewise for kept rows. */
  void addRows(Demand demand) {
    Set<ColumnRef> read = Sets.union(demand.needs().columns(), demand.dimensions());
    confirm(demand, contents.with(Set.of(), Set.of(), read.isEmpty() ? Set.of(plainest()) : read));
    fromRows.add(demand);
  }

  private void confirm(Demand demand, Contents more) {
    demand.part().dimensionsRead(reader.apply(json(model.name(), more).toString()).definition());
    contents = more;
  }

  Designed.Cube finish(String name, ObjectNode modelDesc, @Nullable Long budget) {
    ObjectNode json = json(name, contents);
    CubeDefinition cube = reader.apply(json.toString()).definition();
    KeptColumns.order(cube.rowColumns(), fromRows.stream().map(Demand::needs).toList())
        .forEach(column -> json.withArrayProperty("sort_rows_by").add(column.toString()));
    List<QueryShape> shapes =
        fromCuboids.stream()
            .map(one -> new QueryShape(one.part().dimensionsRead(cube), one.needs().filtered()))
            .toList();
    Advice fitted = new Advisor(json, reader, sample).fit(shapes, budget);
    List<Integer> queries = numbers(Stream.concat(fromCuboids.stream(), fromRows.stream()));
    return new Designed.Cube(name, modelDesc, fitted.cubeDesc(), queries, fitted.after());
  }

  /** What its owner must know, if it keeps rows. */
  Optional<String> warning(String name) {
    List<Integer> queries = numbers(fromRows.stream());
    return queries.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Cube %s keeps its rows, since no small cuboid answers %s %s. %s."
                .formatted(
                    name,
                    queries.size() == 1 ? "query" : "queries",
                    Words.list(queries),
                    new KeptColumns(model, sample)
                        .warning(Sets.union(kept(contents), dimensions(contents)))));
  }

  private static List<Integer> numbers(Stream<Demand> demands) {
    return demands.map(Demand::query).distinct().sorted().toList();
  }

  private ObjectNode json(String name, Contents of) {
    ObjectNode cube =
        JsonNodeFactory.instance.objectNode().put("name", name).put("model_name", model.name());
    derived.write(dimensions(of), cube.putArray("dimensions"));
    ArrayNode list = cube.putArray("measures").add("COUNT(*)");
    Set<String> taken = new HashSet<>();
    of.measures.forEach(measure -> MeasureText.append(list, measure, taken));
    cube.putArray("cuboids");
    kept(of).forEach(column -> cube.withArrayProperty("keep_rows").add(column.toString()));
    return cube;
  }

  private Set<ColumnRef> kept(Contents of) {
    return new KeptColumns(model, sample).toKeep(of.rowColumns);
  }

  /** A cube needs a dimension, even if its queries only want totals or rows. */
  private Set<ColumnRef> dimensions(Contents of) {
    return of.dimensions.isEmpty() ? Set.of(plainest()) : of.dimensions;
  }

  private ColumnRef plainest() {
    return Collections.min(sample.columns(), Comparator.comparingDouble(sample::cardinality));
  }
}
