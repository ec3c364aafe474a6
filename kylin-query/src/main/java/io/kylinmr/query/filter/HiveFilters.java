package io.kylinmr.query.filter;

import com.google.common.primitives.Ints;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.pushdown.HiveQuery;
import io.kylinmr.query.runtime.Expressions;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Writes a model's filter as Hive SQL for a build. It uses push-down's writer, so that Hive keeps
 * the rows that the same condition keeps in a query.
 */
public final class HiveFilters {
  private final Model model;
  private final Function<ColumnRef, String> columns;
  private final Expressions constants = new Expressions();

  private HiveFilters(Model model, Function<ColumnRef, String> columns) {
    this.model = model;
    this.columns = columns;
  }

  /** Throws an InvalidInputException unless a build could use the model's filter. */
  public static void check(Model model) {
    Filter.of(model).conditions().forEach(condition -> write(model, condition, column -> "c"));
  }

  /** As a {@link FilterWriter}. */
  public static String write(
      Model model, Expression condition, Function<ColumnRef, String> columns) {
    return "(" + new HiveFilters(model, columns).sql(condition) + ")";
  }

  private String sql(Expression part) {
    if (part instanceof Expression.Column column) {
      return columns.apply(column.column());
    } else if (part instanceof Expression.Call call && call.hiveOnly()) {
      return call.fill(this::operand);
    } else if (part instanceof Expression.Constant constant && part.type() == Family.NULL) {
      return constant.sql();
    }
    FilterRex converted = FilterRex.of(model, part, constants);
    List<String> inputs = converted.inputs().stream().map(this::input).toList();
    try {
      return HiveQuery.of(withTypedNulls(converted), converted.rex(), inputs);
    } catch (InvalidInputException e) {
      throw FilterRex.fault(model, part, e);
    }
  }

  /** Casts a boolean NULL, since Hive does not accept a bare NULL as a condition. */
  private static RexNode withTypedNulls(FilterRex converted) {
    return converted
        .folded()
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitLiteral(RexLiteral literal) {
                return literal.isNull() && SqlTypeUtil.isBoolean(literal.getType())
                    ? converted.rex().builder().makeAbstractCast(literal.getType(), literal, false)
                    : literal;
              }
            });
  }

  /** An operand of one of Hive's own calls. */
  private String operand(Expression part) {
    if (part.type() == Family.INTERVAL && part instanceof Expression.Constant interval) {
      return interval.sql().replaceFirst("\\(\\d+\\)", ""); // Hive's units have no precision.
    } else if (part.type() == Family.INTERVAL && !((Expression.Call) part).hiveOnly()) {
      throw Filter.refusal(
          model, "works out an INTERVAL for an operator that only Hive has. Use a view.");
    }
    String sql = sql(part);
    if (!(part instanceof Expression.Call call) || call.hiveOnly()) {
      return sql;
    }
    // A query's YEAR is a BIGINT, for one, which Hive's date_add refuses.
    return (part.type() == Family.INTEGER && !isBigintInHive(part) ? "CAST(%s AS INT)" : "(%s)")
        .formatted(sql);
  }

  private static boolean isBigintInHive(Expression part) {
    if (part instanceof Expression.Column column) {
      return column.column().type().kind() == DataType.Kind.BIGINT;
    } else if (part instanceof Expression.Constant number) {
      return part.type() == Family.INTEGER && Ints.tryParse(number.sql()) == null;
    }
    return part instanceof Expression.Call call
        && call.type() == Family.INTEGER
        && (call.name().equals("CAST")
            ? call.form().contains("BIGINT")
            : call.name().matches("DIV|FLOOR|CEIL.*|CRC32|FACTORIAL|.*UNIX_TIMESTAMP")
                || call.operands().stream().anyMatch(HiveFilters::isBigintInHive));
  }

  /** With the type that the rest of the expression counts on. */
  private String input(Expression input) {
    if (input instanceof Expression.Column) {
      return sql(input);
    }
    DataType type = FilterRex.typeOf(input);
    return "CAST(%s AS %s)".formatted(sql(input), type.isText() ? "string" : type);
  }
}
