package io.kylinmr.query.columnar;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.kylinmr.query.columnar.Vector.Coded;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.sql.Rex;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Any expression, by the code that Calcite generates. That runs once for each distinct combination
 * of the columns that it reads, so a function of a dimension costs little however many rows repeat
 * its values.
 */
final class CalciteExpression implements Expression {
  private final RelDataType type;
  private final List<Integer> columns;
  private final RexNode overColumns;
  private final List<RelDataType> types;
  private volatile Expressions.@Nullable Prepared code;

  CalciteExpression(RexNode expression) {
    type = expression.getType();
    Map<Integer, RelDataType> read = new TreeMap<>();
    expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            read.put(column.getIndex(), column.getType());
            return column;
          }
        });
    columns = List.copyOf(read.keySet());
    types = List.copyOf(read.values());
    overColumns = Rex.renumber(expression, columns);
  }

  @Override
  public Vector evaluate(Batch batch, Run run) {
    Batch read = new Batch(batch.size(), columns.stream().map(batch::column).toList());
    List<Coded> coded = Lists.newArrayList(Iterables.filter(read.columns(), Coded.class));
    if (coded.size() < columns.size()) {
      return rowByRow(read, run);
    }
    Groups groups = Groups.of(coded, batch.size(), run);
    Vector values = rowByRow(read.select(groups.members()), run);
    boolean repeated = values.size() <= batch.size() / 2 && SqlTypeUtil.isCharacter(type);
    return groups.spread(repeated ? Recoding.coded(values, run) : values);
  }

  private Vector rowByRow(Batch read, Run run) {
    Expressions.Prepared prepared = code;
    if (prepared == null) {
      prepared = run.expressions().prepare(overColumns, types);
      code = prepared;
    }
    Function<@Nullable Object[], @Nullable Object> function = run.expressions().bind(prepared);
    @Nullable Object[] values = new Object[read.size()];
    long bytes = 0;
    try {
      for (int row = 0; row < values.length; row++) {
        values[row] = function.apply(read.row(row));
        boolean mayBeLong = values[row] instanceof String || values[row] instanceof ByteString;
        bytes += mayBeLong ? run.reserve(QueryBudget.sizeOf(values[row])) : 0;
      }
    } finally {
      run.release(bytes);
    }
    return Vectors.of(values, type);
  }
}
