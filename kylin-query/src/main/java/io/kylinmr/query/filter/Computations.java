package io.kylinmr.query.filter;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.NoFormulaException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Computation;
import io.kylinmr.metadata.model.ExpressionCompiler;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.FormulaKey;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.sql.ColumnRex;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlTypes;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Makes computed columns of a definition's SQL, and of a query's expressions. */
public record Computations(Expressions constants) implements ExpressionCompiler {
  /** Stored JSON may nest only so deeply. */
  private static final int MAX_DEPTH = 400;

  @Override
  public Computation compile(
      String sql, @Nullable DataType declared, Function<String, ColumnRef> columns) {
    Set<RuntimeException> ofCaller = new HashSet<>();
    try {
      ColumnRex rex = ColumnRex.of(sql, declared, recording(columns, ofCaller), constants);
      Formula formula = formulaOf(rex.node(), rex.inputs()::get);
      if (formula.depth() > MAX_DEPTH || formula.parts().size() > 2 * ColumnRex.MAX_PARTS) {
        throw ColumnRex.tooLarge();
      } else if (formula.columns().isEmpty()) {
        throw new InvalidInputException(
            "Its value depends on no column. Write the constant in the query.");
      }
      // A CASE with only an ELSE gives the values a vector of just the column's type.
      DataType type = RexFormulas.typeOf(rex.node().getType());
      boolean typed = formula.type().equals(type) || (formula.column() != null && declared == null);
      return new Computation(
          sql, rex.names(), typed ? formula : Formula.of(Formula.Operator.CASE, type, formula));
    } catch (NoFormulaException e) {
      throw new InvalidInputException(
          "A build cannot compute %s. The manual's page on definitions lists what it can; put the rest in a view."
              .formatted(e.getMessage()),
          e);
    } catch (RuntimeException
        | AssertionError
        | ExceptionInInitializerError
        | StackOverflowError e) {
      constants.checkBudget();
      if (e instanceof RuntimeException thrown && ofCaller.contains(thrown)) {
        throw thrown;
      }
      throw e instanceof StackOverflowError
          ? ColumnRex.tooLarge()
          : new InvalidInputException(FilterRex.why(e) + ".", e);
    }
  }

  private static Function<String, ColumnRef> recording(
      Function<String, ColumnRef> columns, Set<RuntimeException> thrown) {
    return name -> {
      try {
        return columns.apply(name);
      } catch (RuntimeException e) {
        thrown.add(e);
        throw e;
      }
    };
  }

  /**
   * The {@link FormulaKey}s of a query's expression as it stands, and as a definition would have
   * it. There are none if a build could not compute it.
   *
   * @param columns gives the model's column for each that the expression refers to
   */
  public Set<String> keysOf(RexNode expression, IntFunction<ColumnRef> columns) {
    Set<String> keys = new HashSet<>();
    if (expression.nodeCount() > ColumnRex.MAX_PARTS) {
      return keys;
    }
    try {
      Rex rex = newRex();
      for (RexNode form :
          List.of(rex.expandSearch(expression), ColumnRex.simplified(expression, rex, constants))) {
        keys.add(FormulaKey.BY_ALIAS.of(formulaOf(form, columns)));
      }
    } catch (RuntimeException e) {
      // A constant that fails does so again when the query works it out.
      constants.checkBudget();
    }
    return keys;
  }

  /**
   * The column that a measure would need to serve a query's expression: one of the model's computed
   * columns, or else the expression itself. Its {@code toString} is what to write in the measure.
   * Empty if a build could not compute it, or it reads a table that is not the model's.
   *
   * @param columns gives the model's column for each that the expression refers to, or null
   */
  public Optional<ColumnRef> columnFor(
      RexNode expression, IntFunction<@Nullable ColumnRef> columns, Model model) {
    if (Rex.columnsOf(expression).asList().stream()
        .anyMatch(index -> columns.apply(index) == null)) {
      return Optional.empty();
    }
    IntFunction<ColumnRef> known = index -> requireNonNull(columns.apply(index));
    Set<String> keys = keysOf(expression, known);
    Predicate<ColumnRef> serves =
        column -> keys.stream().anyMatch(requireNonNull(column.computation())::gives);
    Optional<ColumnRef> named = model.computedColumns().stream().filter(serves).findFirst();
    if (named.isPresent() || keys.isEmpty()) {
      return named;
    }
    try {
      String sql =
          new ExpressionSql(model, known).of(ColumnRex.simplified(expression, newRex(), constants));
      Function<String, ColumnRef> names =
          name -> model.column(name.contains(".") ? name : model.factAlias() + "." + name);
      // Only SQL that is read back as the same formula is of any use.
      return Optional.of(ColumnRef.of(compile(sql, null, names))).filter(serves);
    } catch (InvalidInputException | NoFormulaException e) {
      return Optional.empty();
    }
  }

  private Formula formulaOf(RexNode node, IntFunction<ColumnRef> columns) {
    return new ColumnFormulas(index -> Formula.of(columns.apply(index)))
        .of(FilterRex.fold(node, newRex(), constants));
  }

  private static Rex newRex() {
    return new Rex(new RexBuilder(new SqlTypes()));
  }
}
