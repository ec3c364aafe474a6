package io.kylinmr.advisor.fromsql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.SampledColumn;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryPart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A sample of each joined table's keys, which tells lookups from fact tables. */
final class TableSamples {
  private final Map<Table, RowSample> samples = new HashMap<>();

  TableSamples(Collection<QueryPart> parts, Sampler sampler)
      throws IOException, InterruptedException {
    SetMultimap<Table, ColumnRef> keys = LinkedHashMultimap.create();
    for (QueryPart part : parts) {
      List<Table> tables = part.uses().stream().map(QueryPart.Use::table).toList();
      if (tables.size() > 1) {
        tables.forEach(table -> keys.put(table, column(table, table.columns().get(0).name())));
      }
      for (QueryPart.Equality equal : part.equalities()) {
        Table left = tables.get(equal.leftUse());
        Table right = tables.get(equal.rightUse());
        keys.put(left, column(left, equal.leftColumn()));
        keys.put(right, column(right, equal.rightColumn()));
      }
    }
    for (Table table : keys.keySet()) {
      String alias = table.name().name();
      samples.put(
          table,
          sampler.sample(
              new Model(alias, alias, table, List.of(), "", false, null), keys.get(table)));
    }
  }

  double rows(Table table) {
    return requireNonNull(samples.get(table)).sourceRows();
  }

  /** Rows with a NULL in the key join nothing, so they may repeat it. */
  boolean isUnique(Table table, List<String> key) {
    RowSample sample = requireNonNull(samples.get(table));
    List<SampledColumn> columns =
        key.stream().map(name -> sample.column(column(table, name))).toList();
    Set<List<@Nullable Object>> met = new HashSet<>();
    for (int row = 0; row < sample.size(); row++) {
      List<@Nullable Object> values = new ArrayList<>();
      for (SampledColumn column : columns) {
        values.add(column.values().get(column.ids()[row]));
      }
      if (!values.contains(null) && !met.add(values)) {
        return false;
      }
    }
    return true;
  }

  private static ColumnRef column(Table table, String name) {
    return new ColumnRef(table.name().name(), name, table.column(name).orElseThrow().type());
  }
}
