package io.kylinmr.advisor.fromsql;

import static io.kylinmr.advisor.sample.Sampler.alone;
import static io.kylinmr.advisor.sample.Sampler.column;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryPart;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What tells lookups from fact tables: each table's size, and which of its keys are unique. */
final class TableSamples {
  /** A lookup may fill this much of a snapshot's limit, since it is estimated, and may grow. */
  private static final double SNAPSHOT_SHARE = 0.8;

  /** With fewer bytes of the limit for each of its values, a table's values have to be weighed. */
  private static final double LONG_VALUE_BYTES = 1000;

  private final Sampler sampler;
  private final double snapshotBytes;
  private final Map<Table, RowSample> samples = new HashMap<>();
  private final Map<Map.Entry<Table, List<String>>, Boolean> unique = new HashMap<>();
  private final Map<Table, Boolean> fitting = new HashMap<>();

  TableSamples(Collection<QueryPart> parts, Sampler sampler, long snapshotLimit)
      throws IOException, InterruptedException {
    this.sampler = sampler;
    snapshotBytes = SNAPSHOT_SHARE * (double) snapshotLimit;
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
      samples.put(table, sampler.sample(alone(table), keys.get(table)));
    }
  }

  /** Zero for a table that no query joins, whose size decides nothing. */
  double rows(Table table) {
    RowSample sample = samples.get(table);
    return sample == null ? 0 : sample.sourceRows();
  }

  /** A sample can show that a key repeats, but only the whole table that it does not. */
  boolean isUnique(Table table, List<String> key) throws IOException, InterruptedException {
    Boolean known = unique.get(Map.entry(table, key));
    if (known == null) {
      RowSample sample = requireNonNull(samples.get(table));
      List<ColumnRef> columns = key.stream().map(name -> column(table, name)).toList();
      known =
          sample.repeatedKey(columns).isEmpty()
              && (sample.isWhole() || sampler.isUnique(alone(table), columns));
      unique.put(Map.entry(table, key), known);
    }
    return known;
  }

  boolean fitsSnapshot(Table table) throws IOException, InterruptedException {
    Boolean known = fitting.get(table);
    if (known == null) {
      double values = rows(table) * table.columns().size();
      known =
          values * LONG_VALUE_BYTES <= snapshotBytes
              || (values * Integer.BYTES <= snapshotBytes && bytesOf(table) <= snapshotBytes);
      fitting.put(table, known);
    }
    return known;
  }

  /** As a snapshot counts them, with the place of each text. */
  private double bytesOf(Table table) throws IOException, InterruptedException {
    Set<ColumnRef> all = new LinkedHashSet<>();
    table.columns().forEach(column -> all.add(column(table, column.name())));
    RowSample sample = sampler.sample(alone(table), all);
    long texts = all.stream().filter(column -> column.type().isText()).count();
    return all.stream().mapToDouble(sample::bytes).sum()
        + sample.sourceRows() * Integer.BYTES * (double) texts;
  }
}
