package io.kylinmr.build.source;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.RowGroup;
import io.kylinmr.spi.source.RowTimes;
import io.kylinmr.spi.source.SourceTotals;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Totals a model that is not all Hive's from all its rows. No range is pushed down or applied, and
 * {@link RowTimes} places them, so it also finds the rows that every build would miss.
 */
public record TotalsBySource(Sources sources, SourceTotals hive) implements SourceTotals {
  private static final int MOST_GROUPS_HELD = 100_000;

  @Override
  public void read(FlatTable table, List<Measure> measures, Consumer<RowGroup> groups)
      throws IOException, InterruptedException {
    Model model = table.model();
    if (Sources.isInHive(model)) {
      hive.read(table, measures, groups);
      return;
    }
    Partitioning partitioning = model.partitioning();
    List<ColumnRef> keys = partitioning == null ? List.of() : partitioning.columns();
    Function<List<@Nullable String>, Extent> times =
        partitioning == null
            ? none -> Untimed.WHOLE
            : new RowTimes(partitioning, ColumnRef::type)::of;
    List<ColumnRef> columns =
        Stream.of(
                keys.stream(),
                measures.stream().flatMap(measure -> measure.columns().stream()),
                // Whether a message can be read depends on the columns that are asked for.
                table.columns().stream()
                    .limit(table.extent() instanceof OffsetRange ? Long.MAX_VALUE : 1))
            .flatMap(Function.identity())
            .distinct()
            .toList();
    Map<List<@Nullable String>, List<@Nullable BigDecimal>> held = new HashMap<>();
    Runnable flush =
        () -> {
          held.forEach((key, totals) -> groups.accept(new RowGroup(times.apply(key), totals)));
          held.clear();
        };
    sources.read(
        ofAllTime(table.with(model, columns)),
        batch -> {
          for (int row = 0; row < batch.size(); row++) {
            List<@Nullable Object> values = JoinedRows.rowOf(batch, row);
            List<@Nullable String> key = new ArrayList<>();
            keys.forEach(column -> key.add(Samples.text(values.get(columns.indexOf(column)))));
            add(
                held.computeIfAbsent(
                    key, first -> new ArrayList<>(Collections.nCopies(measures.size(), null))),
                measures,
                column -> values.get(columns.indexOf(column)));
          }
          if (held.size() >= MOST_GROUPS_HELD) {
            flush.run();
          }
        });
    flush.run();
  }

  /** The filter's variables keep the values of the extent, and a stream its offsets. */
  private static FlatTable ofAllTime(FlatTable table) {
    Model model = table.model();
    Model untimed =
        new Model(
            model.name(),
            model.factAlias(),
            model.fact(),
            model.joins(),
            Filter.textOf(model, table.extent()),
            false,
            null,
            model.computedColumns());
    return table
        .with(untimed, table.columns())
        .over(table.extent() instanceof OffsetRange offsets ? offsets : Untimed.WHOLE);
  }

  private static void add(
      List<@Nullable BigDecimal> totals,
      List<Measure> measures,
      Function<ColumnRef, @Nullable Object> row) {
    for (int i = 0; i < measures.size(); i++) {
      Measure measure = measures.get(i);
      Object value = measure.countsRows() ? BigDecimal.ONE : row.apply(measure.columns().get(0));
      if (value != null) {
        BigDecimal next =
            measure.kind() == Measure.Kind.COUNT || measure.countsRows()
                ? BigDecimal.ONE
                : value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value;
        BigDecimal old = totals.get(i);
        totals.set(
            i,
            old == null
                ? next
                : switch (measure.kind()) {
                  case MIN -> old.min(next);
                  case MAX -> old.max(next);
                  default -> old.add(next);
                });
      }
    }
  }
}
