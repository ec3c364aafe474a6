package io.kylinmr.metadata.filter;

import io.kylinmr.metadata.model.ColumnRef;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A part of a filter. */
public sealed interface Expression {
  Family type();

  default List<Expression> operands() {
    return List.of();
  }

  /** A column of one of the model's tables. */
  record Column(ColumnRef column) implements Expression {
    @Override
    public Family type() {
      return Family.of(column.type());
    }
  }

  /**
   * A constant text, with its escapes resolved.
   *
   * @param doubledQuote whether it was written with two quotes for one
   */
  record Text(String value, boolean doubledQuote) implements Expression {
    @Override
    public Family type() {
      return Family.TEXT;
    }
  }

  /** Any other constant, as a query spells it. */
  record Constant(String sql, Family type) implements Expression {}

  /**
   * An operator or a function.
   *
   * @param name in upper case
   * @param form its SQL, with a question mark for each operand
   * @param hiveOnly whether queries lack it, so that the form and the meaning are Hive's
   */
  record Call(String name, String form, List<Expression> operands, Family type, boolean hiveOnly)
      implements Expression {
    private static final Pattern OPERAND = Pattern.compile("\\?");

    public Call {
      operands = List.copyOf(operands);
    }

    public String fill(Function<Expression, String> sql) {
      Iterator<Expression> next = operands.iterator();
      return OPERAND
          .matcher(form)
          .replaceAll(mark -> Matcher.quoteReplacement(sql.apply(next.next())));
    }
  }

  /** As a query spells it. {@code names} gives the SQL of columns and of Hive's own calls. */
  default String sql(Function<Expression, String> names) {
    if (this instanceof Text text) {
      return "'" + text.value().replace("'", "''") + "'";
    } else if (this instanceof Constant constant) {
      return constant.sql();
    } else if (this instanceof Call call && !call.hiveOnly()) {
      return call.fill(operand -> operand.sql(names));
    }
    return names.apply(this);
  }

  /** The same, for people to read. */
  default String show() {
    return sql(
        part ->
            part instanceof Column column
                ? column.column().toString()
                : ((Call) part).fill(Expression::show));
  }

  /** This and everything in it. */
  default List<Expression> parts() {
    List<Expression> parts = new ArrayList<>(List.of(this));
    for (int i = 0; i < parts.size(); i++) {
      parts.addAll(parts.get(i).operands());
    }
    return parts;
  }

  default List<ColumnRef> columns() {
    return parts().stream()
        .filter(Column.class::isInstance)
        .map(part -> ((Column) part).column())
        .distinct()
        .toList();
  }
}
