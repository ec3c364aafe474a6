package io.kylinmr.query.columnar;

import com.google.common.collect.AbstractIterator;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/**
 * An operator, and columns that are still to be worked out from its own. So a projection is applied
 * only after the filters above it, and only to the columns that are used.
 */
record Relation(Operator source, List<RexNode> columns, Rex rex) {
  /** Rows that leave are decoded this many at a time. */
  private static final int ROWS_DECODED = 1024;

  /** An operator's own columns, which have these types. */
  static Relation of(Operator source, List<RelDataType> types, Rex rex) {
    List<RexNode> columns = new ArrayList<>();
    types.forEach(type -> columns.add(new RexInputRef(columns.size(), type)));
    return new Relation(source, columns, rex);
  }

  List<RelDataType> types() {
    return RexUtil.types(columns);
  }

  private RexNode resolve(RexNode overColumns) {
    return Rex.substitute(overColumns, columns::get);
  }

  Relation project(List<RexNode> values) {
    return new Relation(source, values.stream().map(this::resolve).toList(), rex);
  }

  Relation filter(RexNode condition) {
    Expression test = Expression.of(resolve(condition), rex);
    return over(
        source.then(
            (batch, run) -> {
              int[] rows = test.rowsWhereTrue(batch, run);
              return rows.length == batch.size() ? batch : batch.select(rows);
            }));
  }

  /** The same columns, of another operator's rows. */
  Relation over(Operator other) {
    return new Relation(other, columns, rex);
  }

  /** An operator that has just these columns. */
  Operator operator() {
    return source.then(projection());
  }

  private BiFunction<Batch, Run, Batch> projection() {
    List<Expression> expressions =
        columns.stream().map(column -> Expression.of(column, rex)).toList();
    return (batch, run) -> {
      List<Vector> values = new ArrayList<>(expressions.size());
      for (Expression expression : expressions) {
        run.budget().countRow();
        values.add(expression.evaluate(batch, run));
      }
      return new Batch(batch.size(), values);
    };
  }

  /** Gives a run's rows in Calcite's forms. It works out no more of them than are asked for. */
  Function<Run, Iterator<@Nullable Object[]>> rows() {
    BiFunction<Batch, Run, Batch> projection = projection();
    return run -> {
      Iterator<Batch> batches = run.batches(source);
      return new AbstractIterator<@Nullable Object[]>() {
        private Batch batch = Batch.empty();
        private int projected;
        private Batch piece = Batch.empty();
        private int row;

        @Override
        protected @Nullable Object @Nullable [] computeNext() {
          if (row == piece.size()) {
            if (projected == batch.size()) {
              if (!batches.hasNext()) {
                return endOfData();
              }
              batch = batches.next();
              projected = 0;
            }
            int from = projected;
            projected = Math.min(batch.size(), from + ROWS_DECODED);
            piece = projection.apply(batch.slice(from, projected), run);
            row = 0;
          }
          return piece.row(row++);
        }
      };
    };
  }
}
