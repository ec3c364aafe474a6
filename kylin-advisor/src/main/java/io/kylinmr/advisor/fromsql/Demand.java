package io.kylinmr.advisor.fromsql;

import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryPart;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * What one part of a query asks of a new model's cubes.
 *
 * @param dimensions those of the needs, and any that show which rows a left join matched
 */
record Demand(int query, QueryPart part, QueryPart.Needs needs, Set<ColumnRef> dimensions) {
  /** {@code inner} are the aliases of the tables that the part has in inner joins. */
  static Demand of(int query, QueryPart part, Set<String> inner, Model model, RowSample sample) {
    QueryPart.Needs needs = part.needs(model, sample).orElseThrow();
    Set<ColumnRef> dimensions = new LinkedHashSet<>(needs.dimensions());
    for (Join join : model.joins()) {
      if (join.type() == Join.Type.LEFT
          && inner.contains(join.alias())
          && sample.hasNulls(join.primaryKey().get(0))) {
        dimensions.addAll(join.foreignKey());
      }
    }
    return new Demand(query, part, needs, dimensions);
  }
}
