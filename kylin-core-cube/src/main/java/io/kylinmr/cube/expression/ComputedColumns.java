package io.kylinmr.cube.expression;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Computation;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes batches of some columns, which may be computed, from batches of their inputs. For one
 * thread.
 */
public final class ComputedColumns {
  private final List<ColumnRef> columns;
  private final List<ColumnRef> inputs;
  private final List<Computed> computed = new ArrayList<>();
  private @Nullable RowBatch source;
  private @Nullable RowBatch made;

  private record Computed(ColumnRef column, Evaluator evaluator) {}

  private static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  public ComputedColumns(List<ColumnRef> columns) {
    this.columns = columns;
    inputs = ColumnRef.inputsOf(columns);
  }

  /**
   * {@code rows} has {@link ColumnRef#inputsOf} the columns. The result shares its vectors, and is
   * filled again by the next call. A row on which a formula fails is an InvalidInputException.
   */
  public RowBatch of(RowBatch rows) {
    if (made == null || !rows.equals(source)) {
      computed.clear();
      source = rows;
      made = RowBatch.of(columns.stream().map(column -> vectorOf(column, rows)).toList());
    }
    for (Computed each : computed) {
      if (fails(each, rows.size())) {
        throw explain(each, rows);
      }
    }
    made.setSize(rows.size());
    return made;
  }

  /** The first column that fails on a row of the batch that {@link #of} has just refused. */
  public Optional<ColumnRef> failingOn(int row) {
    return computed.stream()
        .filter(each -> each.evaluator().failsOn(row))
        .map(Computed::column)
        .findFirst();
  }

  /** The same for rows of boxed values. */
  public List<List<@Nullable Object>> of(List<List<@Nullable Object>> rows) {
    if (columns.equals(inputs)) {
      return rows;
    }
    RowBatch batch = new RowBatch(inputs.stream().map(ColumnRef::type).toList());
    List<List<@Nullable Object>> all = new ArrayList<>();
    for (List<List<@Nullable Object>> some : Lists.partition(rows, RowBatch.CAPACITY)) {
      batch.setSize(0);
      some.forEach(batch::add);
      RowBatch result = of(batch);
      for (int row = 0; row < some.size(); row++) {
        List<@Nullable Object> values = new ArrayList<>(columns.size());
        for (int column = 0; column < columns.size(); column++) {
          values.add(result.column(column).get(row));
        }
        all.add(values);
      }
    }
    return all;
  }

  private ColumnVector vectorOf(ColumnRef column, RowBatch rows) {
    Computation computation = column.computation();
    if (computation == null) {
      return rows.column(inputs.indexOf(column));
    }
    Evaluator evaluator =
        new Evaluator(computation.formula(), input -> vectorOf(input, rows), Failure::new);
    computed.add(new Computed(column, evaluator));
    return evaluator.evaluate(0);
  }

  private static boolean fails(Computed computed, int rows) {
    try {
      computed.evaluator().evaluate(rows);
      return false;
    } catch (Failure e) {
      return true;
    }
  }

  /** It is one line, since lines that name an unpublished column are withheld one by one. */
  private InvalidInputException explain(Computed failed, RowBatch rows) {
    int row =
        IntStream.range(0, rows.size())
            .filter(failed.evaluator()::failsOn)
            .findFirst()
            .orElseThrow();
    ColumnRef column = failed.column();
    String values =
        column.inputs().stream()
            .map(input -> input + " = " + Values.show(vectorOf(input, rows).get(row)))
            .collect(joining(", "));
    return new InvalidInputException(
        "The %s %s fails on a row with %s: an overflow, a division by zero, a value outside a function's domain, or text that is no number or date. Guard against that with CASE or NULLIF, cast to a wider type, or mend the row."
            .formatted(column.alias().isEmpty() ? "expression" : "computed column", column, values)
            .replaceAll("\\s*\\R\\s*", " "));
  }
}
