package io.kylinmr.advisor.fromsql;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.advice.Advisor;
import io.kylinmr.advisor.advice.MeasureText;
import io.kylinmr.advisor.advice.QueryShape;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.catalog.Drafts;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.UnanswerableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers the dimensions and measures of one new cube, and has the planner confirm each query. */
final class CubeDesigner {
  private final Model model;
  private final Function<String, CubeDraft> reader;
  private final RowSample sample;
  private final DerivedColumns derived;
  private final Set<ColumnRef> dimensions = new LinkedHashSet<>();
  private final Set<QueryPart.Wanted> measures = new LinkedHashSet<>();
  private final List<Demand> served = new ArrayList<>();

  CubeDesigner(Model model, Drafts drafts, RowSample sample, DerivedColumns derived) {
    this.model = model;
    reader = text -> drafts.cube(text, model);
    this.sample = sample;
    this.derived = derived;
  }

  /** How many columns its row key would have with these dimensions too. */
  int widthWith(Set<ColumnRef> more) {
    return derived.keysOf(Sets.union(dimensions, more)).size();
  }

  /**
   * Adds what a part needs, or nothing.
   *
   * @throws InvalidInputException with the reason, if no cube of the model can answer it
   */
  void add(Demand demand) {
    Set<ColumnRef> keys = new LinkedHashSet<>(demand.dimensions());
    try {
      confirm(demand, keys);
    } catch (UnanswerableException measuresFallShort) {
      keys.addAll(demand.needs().columns());
      confirm(demand, keys);
    }
  }

  private void confirm(Demand demand, Set<ColumnRef> keys) {
    Set<QueryPart.Wanted> wanted = demand.needs().measures();
    ObjectNode json =
        json(model.name(), Sets.union(dimensions, keys), Sets.union(measures, wanted));
    demand.part().dimensionsRead(reader.apply(json.toString()).definition());
    dimensions.addAll(keys);
    measures.addAll(wanted);
    served.add(demand);
  }

  Designed.Cube finish(String name, ObjectNode modelDesc, @Nullable Long budget) {
    ObjectNode json = json(name, dimensions, measures);
    CubeDefinition cube = reader.apply(json.toString()).definition();
    List<QueryShape> shapes =
        served.stream()
            .map(one -> new QueryShape(one.part().dimensionsRead(cube), one.needs().filtered()))
            .toList();
    Advice fitted = new Advisor(json, reader, sample).fit(shapes, budget);
    List<Integer> queries = served.stream().map(Demand::query).distinct().sorted().toList();
    return new Designed.Cube(name, modelDesc, fitted.cubeDesc(), queries, fitted.after());
  }

  private ObjectNode json(String name, Set<ColumnRef> keys, Set<QueryPart.Wanted> wanted) {
    ObjectNode cube =
        JsonNodeFactory.instance.objectNode().put("name", name).put("model_name", model.name());
    // A cube needs a dimension, even if its queries only want totals.
    derived.write(
        keys.isEmpty()
            ? Set.of(
                Collections.min(sample.columns(), Comparator.comparingDouble(sample::cardinality)))
            : keys,
        cube.putArray("dimensions"));
    ArrayNode list = cube.putArray("measures").add("COUNT(*)");
    Set<String> taken = new HashSet<>();
    wanted.forEach(measure -> MeasureText.append(list, measure, taken));
    cube.putArray("cuboids");
    return cube;
  }
}
