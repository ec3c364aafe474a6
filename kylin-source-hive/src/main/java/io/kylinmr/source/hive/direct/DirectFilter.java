package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;

import io.kylinmr.cube.expression.Evaluator;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.MinMax;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.source.hive.sql.Condition;
import io.kylinmr.source.hive.sql.FilterSql;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A model's filter, in the two parts that a flat table's SQL has, so that the counts agree. */
final class DirectFilter {
  /** Each part takes a vector in every mapper. A list of constants after IN is one part. */
  private static final int MOST_PARTS = 1000;

  /** JSON that nests more than twice as deeply cannot be read. */
  private static final int MOST_LEVELS = 400;

  private final FlatTable table;
  private final Model model;
  private final HiveTable fact;
  private final FilterWriter writer;
  private final List<Expression> onPartitions = new ArrayList<>();
  private final List<Expression> afterJoins = new ArrayList<>();

  /** The filter's columns must have been checked. */
  DirectFilter(FlatTable table, SourceTables sources, FilterWriter writer) {
    this.table = table;
    this.writer = writer;
    model = table.model();
    fact = sources.table(model.factAlias());
    List<Expression> conditions = Filter.of(model, table.extent()).conditions();
    List<Condition> written = FilterSql.of(table, sources, writer);
    for (int i = 0; i < conditions.size(); i++) {
      (written.get(i).prunesPartitions(model, sources) ? onPartitions : afterJoins)
          .add(conditions.get(i));
    }
  }

  List<ColumnRef> partitionColumns() {
    return new Filter(onPartitions).columns();
  }

  /** Whether another range might have other partitions spared. */
  boolean sparesByRange() {
    return Filter.hasVariables(model) && !onPartitions.isEmpty();
  }

  /** Tells which of the fact table's partitions are read at all. */
  Predicate<Map<String, MinMax>> partitions() throws NeedsHiveException {
    Formula formula = formulaOf(onPartitions);
    if (formula == null) {
      return partition -> true;
    }
    List<ColumnRef> columns = partitionColumns();
    PartitionRow row =
        new PartitionRow(
            fact, columns.stream().map(it -> new Column(it.name(), it.type())).toList());
    Evaluator test =
        new Evaluator(
            formula,
            column -> row.batch().column(columns.indexOf(column)),
            () -> Filter.failedOnRow(model));
    return partition -> {
      if (!row.load(partition)) {
        return true;
      }
      for (int i = 0; i < columns.size(); i++) {
        String name = columns.get(i).name();
        ColumnVector value = row.batch().column(i);
        value.nullify(table.nullStringsOf(fact.name(), name), 1);
        value.nullify(List.of(TableFiles.nullPartitionAs(fact.column(name).orElseThrow())), 1);
      }
      return test.select(1, new int[1]) > 0;
    };
  }

  /** What the joined rows must meet; null for nothing. */
  @Nullable Formula afterJoins() throws NeedsHiveException {
    return formulaOf(afterJoins);
  }

  private @Nullable Formula formulaOf(List<Expression> conditions) throws NeedsHiveException {
    if (conditions.isEmpty()) {
      return null;
    }
    try {
      List<Formula> terms = conditions.stream().map(it -> writer.formula(model, it)).toList();
      Formula all = Formula.junction(Formula.Operator.AND, terms);
      unless(all.depth() <= MOST_LEVELS && all.parts().size() <= MOST_PARTS, "the filter is large");
      return all;
    } catch (NoFormulaException e) {
      throw new NeedsHiveException(
          "the filter has %s, which is left to Hive".formatted(e.getMessage()));
    }
  }
}
