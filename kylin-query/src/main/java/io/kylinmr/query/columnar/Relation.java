package io.kylinmr.query.columnar;

import com.google.common.collect.AbstractIterator;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * An operator, and columns that are still to be worked out from its own. So a projection is applied
 * only after the filters above it, and only to the columns that are used.
 */
record Relation(Operator source, List<RexNode> columns, Rex rex) {
  /** Rows that leave are worked out up to this many at a time. */
  private static final int ROWS_DECODED = 1024;

  /** Fewer are, once the texts that they make take this much. */
  private static final int PIECE_BYTES = 1 << 18;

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
      long texts = 0;
      try {
        for (int i = 0; i < expressions.size(); i++) {
          run.budget().countRow();
          values.add(expressions.get(i).evaluate(batch, run));
          texts += makesText(columns.get(i)) ? run.reserve(values.get(i).memoryBytes()) : 0;
        }
      } finally {
        run.release(texts);
      }
      return new Batch(batch.size(), values);
    };
  }

  private static boolean makesText(RexNode column) {
    return column instanceof RexCall && SqlTypeUtil.isString(column.getType());
  }

  /**
   * Gives a run's rows in Calcite's forms. Only one that is asked for can fail in the projection.
   */
  Function<Run, Iterator<@Nullable Object[]>> rows() {
    BiFunction<Batch, Run, Batch> projection = projection();
    boolean mayBeLong = columns.stream().anyMatch(Relation::makesText);
    return run -> {
      Iterator<Batch> batches = run.batches(source);
      return new AbstractIterator<@Nullable Object[]>() {
        private Batch batch = Batch.empty();
        private int projected;
        private Batch piece = Batch.empty();
        private int row;
        private int wanted = mayBeLong ? 1 : ROWS_DECODED;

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
            piece = nextPiece();
            projected += piece.size();
            row = 0;
            boolean full = mayBeLong && piece.memoryBytes() > PIECE_BYTES;
            wanted = full ? Math.max(1, wanted / 2) : Math.min(ROWS_DECODED, 2 * wanted);
          }
          return piece.row(row++);
        }

        private Batch nextPiece() {
          int rows = Math.min(wanted, batch.size() - projected);
          try {
            return projection.apply(batch.slice(projected, projected + rows), run);
          } catch (RuntimeException e) {
            run.check();
            if (rows == 1) {
              throw e;
            }
            // The client's page may end before the row that failed.
            wanted = 1;
            return nextPiece();
          }
        }
      };
    };
  }
}
