package io.kylinmr.query.filter;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.sql.LogicalPlan;
import io.kylinmr.query.sql.ProjectSchema;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * A part of a filter, validated and converted by the very steps that a query takes.
 *
 * @param written as a query that states it has it
 * @param folded the same with its constants worked out
 * @param inputs what both refer to by position: columns, and the results of Hive's own calls
 */
public record FilterRex(RexNode written, RexNode folded, List<Expression> inputs, Rex rex) {
  private static final SqlParser.Config DIALECT = SqlText.dialect(Map.of());
  private static final int MAX_QUOTED = 200;

  /** Throws an InvalidInputException that names the model if a query could not have it. */
  public static FilterRex of(Model model, Expression part, Expressions constants) {
    List<Expression> inputs = new ArrayList<>();
    String sql =
        part.sql(
            input -> {
              if (!inputs.contains(input)) {
                inputs.add(input);
              }
              return "C" + inputs.indexOf(input);
            });
    boolean condition = part.type() == Family.BOOLEAN;
    try {
      String select = condition ? "SELECT 1 FROM T WHERE %s" : "SELECT %s, 1 FROM T";
      RelNode rel =
          LogicalPlan.of(
                  SqlText.parse(select.formatted(sql), DIALECT),
                  schemaOf(inputs),
                  DIALECT,
                  constants)
              .rel();
      Rex rex = Rex.of(rel);
      RexNode written =
          rex.expandSearch(condition ? conditionOf(rel) : ((Project) rel).getProjects().get(0));
      return new FilterRex(written, fold(written, rex, constants), List.copyOf(inputs), rex);
    } catch (RuntimeException | AssertionError | ExceptionInInitializerError e) {
      throw fault(model, part, e);
    }
  }

  /** Whether a query can state it. */
  public boolean isOfColumnsAlone() {
    return inputs.stream().allMatch(Expression.Column.class::isInstance);
  }

  /** The cause of a failure, as the end of a sentence. */
  static String why(Throwable failure) {
    Throwable cause =
        failure instanceof InvalidInputException ? failure : Throwables.getRootCause(failure);
    if (cause instanceof NumberFormatException) {
      return "A text that is no number stands where a number is needed";
    }
    return String.valueOf(cause.getMessage())
        .lines()
        .findFirst()
        .orElse("")
        .replaceFirst("^(From|At) line [^:]*: ", "")
        .replaceFirst("\\.$", "");
  }

  static InvalidInputException fault(Model model, Expression part, Throwable failure) {
    String why = why(failure);
    return Filter.refusal(
        model,
        "cannot work out %s: %s. Correct it, or put it in a view.%s"
            .formatted(
                Ascii.truncate(part.show(), MAX_QUOTED, "..."),
                Ascii.truncate(why, MAX_QUOTED, "..."),
                why.contains("DATE") ? " Write a date as '2024-02-01'." : ""));
  }

  /** The type in which a query sees an input. */
  static DataType typeOf(Expression input) {
    if (input instanceof Expression.Column column) {
      return column.column().type();
    }
    return DataType.parse(
        switch (input.type()) {
          case INTEGER -> "bigint";
          case DECIMAL -> "decimal(38,12)";
          case NULL, TEXT -> "string";
          case BOOLEAN, FLOAT, DOUBLE, DATE, TIMESTAMP, BINARY -> input.type().name();
          case INTERVAL, COMPLEX ->
              throw new InvalidInputException("Hive gives a value of a type that queries lack");
        });
  }

  private static ProjectSchema schemaOf(List<Expression> inputs) {
    List<Column> columns = new ArrayList<>();
    inputs.forEach(input -> columns.add(new Column("C" + columns.size(), typeOf(input))));
    columns.add(new Column("UNUSED", DataType.BIGINT)); // A table needs one.
    return new ProjectSchema(List.of(new Table(TableName.parse("T"), columns, false)));
  }

  /** Calcite leaves out a condition that is always true. */
  private static RexNode conditionOf(RelNode select) {
    return select.getInput(0) instanceof LogicalFilter filter
        ? filter.getCondition()
        : select.getCluster().getRexBuilder().makeLiteral(true);
  }

  /**
   * Works out constants. It fails on a bad one, such as an invalid date, even if no row reaches it.
   */
  static RexNode fold(RexNode expression, Rex rex, Expressions constants) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return Rex.columnsOf(call).isEmpty()
                    && !SqlTypeUtil.isInterval(call.getType())
                    && !call.getType().isStruct()
                ? rex.builder().makeLiteral(constants.evaluate(call), call.getType(), true)
                : super.visitCall(call);
          }
        });
  }
}
