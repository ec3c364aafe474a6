package io.kylinmr.metadata.model;

import io.kylinmr.metadata.type.DataType;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives the SQL of a computed column the meaning that it has in a query. */
@FunctionalInterface
public interface ExpressionCompiler {
  /**
   * Throws an InvalidInputException for SQL that a build could not work out for each row.
   *
   * @param declared the type to cast it to; null for its own
   * @param columns finds a column by any name that a definition may give it, or throws
   */
  Computation compile(String sql, @Nullable DataType declared, Function<String, ColumnRef> columns);
}
