package io.kylinmr.source.hive;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.files.FileCheck;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.OrcFolder;
import io.kylinmr.source.hive.direct.DirectPlanner;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.source.hive.sql.ColumnSql;
import io.kylinmr.source.hive.sql.FilterSql;
import io.kylinmr.source.hive.sql.FlatTableQuery;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactCopy;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Has Hive copy the fact rows in range, and leaves the joins and the counts to the mappers. Hive
 * spends more on joining a row, and on a second pass to count it, than on copying it.
 */
final class HiveFactCopy implements FactCopy {
  /** No column of Hive's has a colon in its name. */
  private static final String PASSES = "FILTER:PASSES";

  private final HiveSource source;
  private final FlatTable table;
  private final FlatTableQuery query;
  private final @Nullable Formula filter;

  /** The copy's columns, and the SQL of each. */
  private final Map<ColumnRef, String> values = new LinkedHashMap<>();

  HiveFactCopy(HiveSource source, FlatTable table)
      throws IOException, InterruptedException, NeedsHiveException {
    this.source = source;
    this.table = table;
    Model model = table.model();
    SourceTables sources = SourceTables.checked(source.hive(), table);
    DirectPlanner.checkJoinsOfCopy(table, sources);
    new LookupTables(source.hive(), source.installationId(), table).checkJoinable(sources);
    query = FlatTableQuery.plan(sources, table, source.filters());
    List<ColumnRef> needed = new ArrayList<>(table.columns());
    model.joins().forEach(join -> needed.addAll(join.foreignKey()));
    Formula inMappers;
    try {
      inMappers = DirectPlanner.filterAfterJoins(table, sources, source.filters());
      needed.addAll(Filter.of(model).columns());
    } catch (NeedsHiveException e) {
      // The rows that fail are copied too, since the joins' counts come before the filter.
      ColumnRef passes =
          new ColumnRef(model.factAlias(), PASSES, DataType.of(DataType.Kind.BOOLEAN));
      values.put(
          passes, "IF(%s, TRUE, FALSE)".formatted(query.passesWithoutJoins().orElseThrow(() -> e)));
      inMappers = Formula.of(passes);
    }
    filter = inMappers;
    for (ColumnRef column : needed) {
      if (column.alias().equals(model.factAlias())) {
        values.put(column, ColumnSql.stored(column, table, sources));
      }
    }
  }

  @Override
  public void prepareLookups(StepContext context) throws IOException, InterruptedException {
    new LookupTables(source.forStep(table, context), source.installationId(), table)
        .materialize(context);
  }

  @Override
  public DirectReading make(SharedFolder folder, StepContext context)
      throws IOException, InterruptedException {
    Hive step = source.forStep(table, context);
    WorkTables work = new WorkTables(step, source.installationId(), table);
    List<ColumnRef> columns = List.copyOf(values.keySet());
    String sql = query.copyFacts(work.flat(), List.copyOf(values.values()));
    context.info("flat_table", work.flat().toString());
    context.log("It holds only the fact table's columns, and the mappers join the lookups.");
    context.log(sql);
    work.createDatabase();
    WorkTables.dropAll(source.hive(), table.id(), table.settings(), false);
    work.create(work.flat(), WorkTables.columnsFor(columns));
    new FileCheck(source.hive(), query::reads).checkInputsOf(sql, query.settings());
    FilterSql.run(step, table.model(), sql, query.settings());
    work.rowsOf(
            work.existing(work.flat()),
            columns.stream().map(column -> new Column(column.name(), column.type())).toList())
        .save(folder);
    OrcFolder copy = work.footers(work.flat());
    return new DirectReading(copy.rows(), copy.bytes(), filter);
  }
}
