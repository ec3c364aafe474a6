package io.kylinmr.advisor.fromsql;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.advice.Advisor;
import io.kylinmr.advisor.advice.Evidence;
import io.kylinmr.advisor.advice.MeasureText;
import io.kylinmr.advisor.advice.QueryShape;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.catalog.Drafts;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.UnanswerableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers the dimensions and measures of one new cube, and has the planner confirm each query. */
final class CubeDesigner {
  private final Model model;
  private final Function<String, CubeDraft> reader;
  private final RowSample sample;
  private final Set<ColumnRef> dimensions = new LinkedHashSet<>();
  private final Set<QueryPart.Wanted> measures = new LinkedHashSet<>();
  private final Map<QueryPart, Set<ColumnRef>> filters = new LinkedHashMap<>();

  CubeDesigner(Model model, Drafts drafts, List<QueryPart> parts, Sampler sampler)
      throws IOException, InterruptedException {
    this.model = model;
    reader = text -> drafts.cube(text, model);
    Set<ColumnRef> columns = new LinkedHashSet<>();
    parts.forEach(part -> Evidence.columnsOf(part, model).forEach(columns::add));
    for (Join join : model.joins()) {
      columns.addAll(join.foreignKey());
      columns.add(join.primaryKey().get(0));
    }
    if (columns.isEmpty()) {
      Column first = model.fact().columns().get(0);
      columns.add(new ColumnRef(model.factAlias(), first.name(), first.type()));
    }
    sample = sampler.sample(model, columns);
  }

  /**
   * Adds what a part needs, or nothing.
   *
   * @param inner the aliases of the tables that it has in inner joins
   * @throws InvalidInputException with the reason, if no cube of the model can answer it
   */
  void add(QueryPart part, Set<String> inner) {
    QueryPart.Needs needs = part.needs(model, sample).orElseThrow();
    Set<ColumnRef> keys = new LinkedHashSet<>(needs.dimensions());
    for (Join join : model.joins()) {
      // The key tells the rows that a left join matched from those that this query leaves out.
      if (join.type() == Join.Type.LEFT
          && inner.contains(join.alias())
          && sample.hasNulls(join.primaryKey().get(0))) {
        keys.addAll(join.foreignKey());
      }
    }
    try {
      confirm(part, keys, needs.measures());
    } catch (UnanswerableException measuresFallShort) {
      needs.measures().forEach(measure -> keys.add(measure.column()));
      confirm(part, keys, needs.measures());
    }
    filters.put(part, needs.filtered());
  }

  private void confirm(QueryPart part, Set<ColumnRef> keys, Set<QueryPart.Wanted> wanted) {
    part.dimensionsRead(
        reader
            .apply(json(Sets.union(dimensions, keys), Sets.union(measures, wanted)).toString())
            .definition());
    dimensions.addAll(keys);
    measures.addAll(wanted);
  }

  Advice finish(@Nullable Long budget) {
    ObjectNode json = json(dimensions, measures);
    CubeDefinition cube = reader.apply(json.toString()).definition();
    List<QueryShape> shapes = new ArrayList<>();
    filters.forEach(
        (part, filtered) -> {
          Set<ColumnRef> read = part.dimensionsRead(cube);
          shapes.add(new QueryShape(read, Sets.intersection(filtered, read)));
        });
    return new Advisor(json, reader, sample).fit(shapes, budget);
  }

  private ObjectNode json(Set<ColumnRef> keys, Set<QueryPart.Wanted> wanted) {
    ObjectNode cube =
        JsonNodeFactory.instance
            .objectNode()
            .put("name", model.name())
            .put("model_name", model.name());
    ArrayNode names = cube.putArray("dimensions");
    keys.forEach(column -> names.add(column.toString()));
    if (keys.isEmpty()) {
      // A cube needs a dimension, even if its queries only want totals.
      names.add(
          Collections.min(sample.columns(), Comparator.comparingDouble(sample::cardinality))
              .toString());
    }
    ArrayNode list = cube.putArray("measures").add("COUNT(*)");
    Set<String> taken = new HashSet<>();
    wanted.forEach(measure -> MeasureText.append(list, measure, taken));
    cube.putArray("cuboids");
    return cube;
  }
}
