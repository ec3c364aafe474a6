package io.kylinmr.query;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.Variables;
import io.kylinmr.query.sql.RowRules;
import java.util.List;

/** Checks the conditions of rules on rows, as queries will read them. */
public final class RuleConditions {
  private RuleConditions() {}

  /**
   * The columns that a condition names, in order of name. Some may be the models' computed ones.
   *
   * @throws InvalidInputException if a rule cannot have it
   */
  public static List<String> columnsOf(Table table, List<Model> models, String condition) {
    Expressions now = new Expressions().at(Variables.at(System.currentTimeMillis()));
    try {
      return RowRules.conditionOf(table, ComputedColumn.allOf(models), condition, now).columns();
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      // Positions count from the SELECT that the condition is put in.
      String why =
          e instanceof InvalidInputException
              ? String.valueOf(e.getMessage())
                  .replaceAll("(From|At) line [^:]*: | at line \\d+, column \\d+", "")
              : "A query could not work it out.";
      throw new InvalidInputException(
          "A rule on %s cannot have that condition. %s".formatted(table.name(), why), e);
    }
  }
}
