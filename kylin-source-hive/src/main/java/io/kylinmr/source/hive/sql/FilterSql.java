package io.kylinmr.source.hive.sql;

import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A model's filter in the SQL of one segment's build. */
public final class FilterSql {
  private FilterSql() {}

  /**
   * The conditions that the filter joins with AND. They see each column as the cube has it, and so
   * as a query does. The filter's columns must have been checked.
   */
  public static List<Condition> of(
      Model model,
      Extent extent,
      List<String> nullStrings,
      SourceTables sources,
      FilterWriter writer) {
    Function<ColumnRef, String> values =
        column -> {
          String value =
              ColumnSql.value(
                  column, sources.field(column), nullStringsOf(model, column, nullStrings));
          // Hive's planner would take a view's quotient for NULL only where an operand is NULL.
          return sources.table(column.alias()).view() && column.type().isNumeric()
              ? "ARRAY(%s)[0]".formatted(value)
              : value;
        };
    return Filter.of(model, extent).conditions().stream()
        .map(part -> new Condition(writer.write(model, part, values), part.columns()))
        .toList();
  }

  public static List<Condition> of(FlatTable table, SourceTables sources, FilterWriter writer) {
    return of(table.model(), table.extent(), table.nullStrings(), sources, writer);
  }

  /** Runs a statement that has the model's filter, and explains a row on which that fails. */
  public static void run(Hive hive, Model model, String sql, Map<String, String> settings)
      throws IOException, InterruptedException {
    try {
      hive.run(sql, settings);
    } catch (InvalidInputException e) {
      if (!String.valueOf(e.getMessage()).contains("ASSERT_TRUE()")) {
        throw e;
      }
      throw Filter.failedOnRow(model);
    }
  }

  static List<String> nullStringsOf(Model model, ColumnRef column, List<String> nullStrings) {
    return column.type().isText()
            && !model.isJoinKey(model.table(column.alias()).name(), column.name())
        ? nullStrings
        : List.of();
  }
}
