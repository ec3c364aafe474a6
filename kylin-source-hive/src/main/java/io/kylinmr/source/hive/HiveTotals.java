package io.kylinmr.source.hive;

import static io.kylinmr.metadata.filter.Family.TEXT;
import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.hive.sql.ColumnSql;
import io.kylinmr.source.hive.sql.Condition;
import io.kylinmr.source.hive.sql.FilterSql;
import io.kylinmr.source.hive.sql.FlatSelect;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.RowGroup;
import io.kylinmr.spi.source.RowTimes;
import io.kylinmr.spi.source.SourceTotals;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has Hive total a model's rows by their partition values. The SQL has plain joins and no condition
 * on time, so that it also finds the rows that every build's SQL would miss.
 */
public record HiveTotals(Hive hive, String installationId, FilterWriter filters)
    implements SourceTotals {
  private static final DataType TEXT = DataType.parse("string");

  /** The groups go through a table, since a timestamp may give as many as there are rows. */
  @Override
  public void read(FlatTable table, List<Measure> measures, Consumer<RowGroup> groups)
      throws IOException, InterruptedException {
    Model model = table.model();
    SourceTables sources = SourceTables.describe(hive, model);
    Partitioning partitioning = model.partitioning();
    List<ColumnRef> keys = partitioning == null ? List.of() : partitioning.columns();
    Function<List<@Nullable String>, Extent> times =
        partitioning == null
            ? none -> Untimed.WHOLE
            : new RowTimes(partitioning, sources::type)::of;
    String select = select(table, sources, keys, measures);
    List<Column> columns =
        IntStream.range(0, keys.size() + measures.size())
            .mapToObj(i -> new Column("c" + i, TEXT))
            .toList();

    Hive step = hive.forStep(table.id(), table.settings(), StepContext.unwatched());
    WorkTables work = new WorkTables(step, installationId, table);
    work.createDatabase();
    try {
      work.create(work.flat(), columns);
      FilterSql.run(
          step,
          model,
          "INSERT OVERWRITE TABLE %s %s".formatted(HiveSql.table(work.flat()), select),
          sources.settings());
      HadoopTask.read(
          work.rowsOf(work.existing(work.flat()), columns),
          hive.configuration(),
          batch -> {
            for (int row = 0; row < batch.size(); row++) {
              groups.accept(group(batch, row, keys.size(), times));
            }
          });
    } finally {
      WorkTables.dropAll(hive, table.id(), table.settings(), false);
    }
  }

  private String select(
      FlatTable table, SourceTables sources, List<ColumnRef> keys, List<Measure> measures) {
    Model model = table.model();
    List<Condition> filter = FilterSql.of(table, sources, filters);
    List<String> keysAsText = keys.stream().map(key -> asText(ColumnSql.name(key))).toList();
    return "SELECT "
        + Stream.concat(keysAsText.stream(), measures.stream().map(it -> asText(aggregate(it))))
            .collect(joining(", "))
        + "\n"
        + FlatSelect.from(model, join -> ColumnSql.keysAreEqual(join, sources))
        + (filter.isEmpty() ? "" : "\nWHERE ")
        + Condition.all(filter)
        + (keys.isEmpty() ? "" : "\nGROUP BY ")
        + keysAsText.stream().distinct().collect(joining(", "));
  }

  private static String asText(String value) {
    return "CAST(" + value + " AS STRING)";
  }

  /** In decimals, since Hive's sums of integers wrap round. */
  private static String aggregate(Measure measure) {
    if (measure.countsRows()) {
      return "COUNT(*)";
    }
    ColumnRef column = measure.columns().get(0);
    return "%s(CAST(%s AS DECIMAL(38,%d)))"
        .formatted(measure.kind(), ColumnSql.name(column), column.type().scale());
  }

  private static RowGroup group(
      RowBatch batch, int row, int keys, Function<List<@Nullable String>, Extent> times) {
    List<@Nullable String> values = new ArrayList<>();
    List<@Nullable BigDecimal> totals = new ArrayList<>();
    for (int column = 0; column < batch.columnCount(); column++) {
      String text = (String) batch.column(column).get(row);
      if (column < keys) {
        values.add(text);
      } else {
        totals.add(text == null ? null : new BigDecimal(text));
      }
    }
    return new RowGroup(times.apply(values), totals);
  }
}
