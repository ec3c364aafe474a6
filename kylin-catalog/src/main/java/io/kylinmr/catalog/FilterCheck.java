package io.kylinmr.catalog;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Computation;
import io.kylinmr.metadata.model.ExpressionCompiler;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Validates a model's filter, and compiles its expressions. The query engine implements it, since
 * it defines their meaning.
 */
@FunctionalInterface
public interface FilterCheck {
  /** Called only for a model that has a filter. Throws InvalidInputException to refuse it. */
  void check(Model model);

  /** As an {@link ExpressionCompiler}. */
  default Computation compile(
      String sql, @Nullable DataType declared, Function<String, ColumnRef> columns) {
    throw new InvalidInputException("Without a query engine, an expression has no meaning.");
  }
}
