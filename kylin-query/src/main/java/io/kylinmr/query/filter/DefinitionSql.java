package io.kylinmr.query.filter;

import io.kylinmr.catalog.FilterCheck;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Computation;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.runtime.Expressions;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives the SQL in definitions a query's meaning. It loads Calcite only once there is some. */
public class DefinitionSql implements FilterCheck {
  @Override
  public void check(Model model) {
    HiveFilters.check(model);
  }

  @Override
  public Computation compile(
      String sql, @Nullable DataType declared, Function<String, ColumnRef> columns) {
    return new Computations(new Expressions()).compile(sql, declared, columns);
  }
}
