package io.kylinmr.metadata.filter;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Model;
import java.util.function.Function;

/** Writes a condition of a model's filter as SQL that has a query's meaning in the source. */
@FunctionalInterface
public interface FilterWriter {
  /**
   * The SQL is safe to put beside other conditions with AND. Throws an InvalidInputException for a
   * condition that has no meaning.
   *
   * @param columns gives the SQL of a column's value, in its declared type
   */
  String write(Model model, Expression condition, Function<ColumnRef, String> columns);

  /**
   * For a condition that {@link #write} takes, a formula that keeps the same rows as its SQL, and
   * fails on no others. Throws a {@link NoFormulaException} where only the source can work it out.
   */
  default Formula formula(Model model, Expression condition) {
    throw new NoFormulaException("a condition");
  }
}
