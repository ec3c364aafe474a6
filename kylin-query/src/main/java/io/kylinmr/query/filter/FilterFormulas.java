package io.kylinmr.query.filter;

import static io.kylinmr.query.filter.Formulas.only;

import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.filter.Family;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Formula.Operator;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.runtime.Expressions;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Gives a build a model's filter: as a formula for its mappers, or else as Hive SQL. */
public final class FilterFormulas implements FilterWriter {
  private static final DataType DATE = DataType.of(DataType.Kind.DATE);

  private final Expressions constants = new Expressions();

  @Override
  public String write(Model model, Expression condition, Function<ColumnRef, String> columns) {
    return HiveFilters.write(model, condition, columns);
  }

  @Override
  public Formula formula(Model model, Expression part) {
    if (part instanceof Expression.Column column) {
      return Formula.of(column.column());
    } else if (part instanceof Expression.Call call && call.hiveOnly()) {
      return ofHive(model, call);
    }
    only(part.type() != Family.NULL, "a NULL in one of Hive's own functions");
    FilterRex converted = FilterRex.of(model, part, constants);
    List<Formula> inputs = converted.inputs().stream().map(it -> formula(model, it)).toList();
    return new RexFormulas(inputs::get).of(converted.folded());
  }

  /** Those of Hive's own functions whose results are plain, in the types that queries see. */
  private Formula ofHive(Model model, Expression.Call call) {
    List<Expression> operands = call.operands();
    return switch (call.name() + "/" + operands.size()) {
      case "ISNULL/1" -> Formulas.isNull(formula(model, operands.get(0)));
      case "ISNOTNULL/1" -> Formulas.not(Formulas.isNull(formula(model, operands.get(0))));
      case "TO_DATE/1" -> day(model, call, 0);
      case "WEEKOFYEAR/1" -> extract("WEEK", day(model, call, 0));
      case "DATEDIFF/2" ->
          Formulas.checked(
              Formula.of(
                  Operator.SUBTRACT,
                  DataType.BIGINT,
                  extract(ChronoField.EPOCH_DAY.name(), day(model, call, 0)),
                  extract(ChronoField.EPOCH_DAY.name(), day(model, call, 1))));
      case "DATE_ADD/2", "DATE_SUB/2" -> addDays(model, call);
      case "RLIKE/2" -> finds(model, operands.get(0), operands.get(1));
      default -> throw new NoFormulaException("Hive's own " + call.name());
    };
  }

  private static Formula extract(String field, Formula day) {
    return Formula.of(Operator.EXTRACT, DataType.BIGINT, day).with(field);
  }

  /** Hive reads dates in text by lenient rules of its own, so only a plain constant is taken. */
  private Formula day(Model model, Expression.Call call, int operand) {
    Expression value = call.operands().get(operand);
    String refusal = "%s of %s".formatted(call.name(), value.show());
    if (value instanceof Expression.Text text && text.value().matches("[1-9]\\d{3}-.*")) {
      try {
        return Formula.constant(DATE, LocalDate.parse(text.value()));
      } catch (DateTimeParseException e) {
        throw new NoFormulaException(refusal);
      }
    }
    only(value.type().isTime(), refusal);
    return Formulas.convert(formula(model, value), DATE);
  }

  private Formula addDays(Model model, Expression.Call call) {
    Formula amount = formula(model, call.operands().get(1));
    only(
        amount.operator() == Operator.CONSTANT
            && amount.type().kind() == DataType.Kind.INTEGER
            && !amount.constants().isEmpty(),
        call.name() + " of a number that varies");
    long days = Long.parseLong(amount.constants().get(0));
    only(Math.abs(days) <= Formulas.LONGEST_MOVE, call.name() + " of so many days");
    return Formula.of(Operator.ADD_MILLIS, DATE, day(model, call, 0))
        .with(Duration.ofDays(call.name().equals("DATE_ADD") ? days : -days).toMillis());
  }

  private Formula finds(Model model, Expression value, Expression pattern) {
    String regex = pattern instanceof Expression.Text text ? text.value() : "";
    // In Hive an empty pattern is found nowhere.
    only(value.type() == Family.TEXT && !regex.isEmpty(), "RLIKE " + pattern.show());
    try {
      return Formula.of(Operator.RLIKE, Formulas.BOOLEAN, formula(model, value))
          .with(Pattern.compile(regex));
    } catch (PatternSyntaxException e) {
      throw new NoFormulaException("RLIKE " + pattern.show());
    }
  }
}
