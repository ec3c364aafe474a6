package io.kylinmr.cube.expression;

import static io.kylinmr.metadata.type.RowBatch.CAPACITY;
import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.type.ColumnVector;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One formula over some vectors, for one thread. It changes none of them. */
public final class Evaluator {
  private final int[] allRows = IntStream.range(0, CAPACITY).toArray();
  private final Function<ColumnRef, ColumnVector> columns;
  private final Supplier<? extends RuntimeException> failure;
  private final Node root;

  /** It has no stack trace, as every row of a stream may fail. */
  private static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure() {
      super(null, null, false, false);
    }
  }

  /** Fills some rows of a vector. */
  private interface Step {
    void run(int[] rows, int count);
  }

  /**
   * A part of the formula.
   *
   * @param excuses the NULL flags of its inputs. A NULL that none of them explains is a failure
   */
  private record Node(ColumnVector values, Step step, List<boolean[]> excuses) {
    Node(ColumnVector values, Step step) {
      this(values, step, List.of(values.nulls()));
    }
  }

  /**
   * @param columns gives the vectors that the caller fills again and again
   * @param failure what to throw for a row on which the formula fails
   */
  public Evaluator(
      Formula formula,
      Function<ColumnRef, ColumnVector> columns,
      Supplier<? extends RuntimeException> failure) {
    this.columns = columns;
    this.failure = failure;
    root = compile(formula);
  }

  /** The formula's values in the first rows. Every call fills the same vector. */
  public ColumnVector evaluate(int rows) {
    if (failsOnAny(allRows, rows)) {
      throw failure.get();
    }
    return root.values();
  }

  /** Tries one row, and spoils the values of the others. */
  public boolean failsOn(int row) {
    return failsOnAny(new int[] {row}, 1);
  }

  private boolean failsOnAny(int[] rows, int count) {
    try {
      root.step().run(rows, count);
      return false;
    } catch (Failure e) {
      return true;
    }
  }

  /** Lists in {@code kept} the rows in which a condition is true, and says how many they are. */
  public int select(int rows, int[] kept) {
    ColumnVector values = evaluate(rows);
    boolean[] nulls = values.nulls();
    long[] truth = values.low();
    int count = 0;
    for (int row = 0; row < rows; row++) {
      kept[count] = row;
      count += nulls[row] ? 0 : (int) truth[row];
    }
    return count;
  }

  private Node compile(Formula formula) {
    List<Node> operands = formula.operands().stream().map(this::compile).toList();
    if (formula.operator() == Formula.Operator.COLUMN) {
      return new Node(columns.apply(requireNonNull(formula.column())), (rows, count) -> {});
    } else if (formula.operator() == Formula.Operator.CHECKED) {
      return checked(operands.get(0));
    }
    ColumnVector out = new ColumnVector(formula.type(), CAPACITY);
    return switch (formula.operator()) {
      case CONSTANT -> constant(formula.constants(), out);
      case AND -> junction(operands, 0, out);
      case OR -> junction(operands, 1, out);
      case CASE -> choice(operands, out);
      case IS_NULL -> isNull(operands.get(0), out);
      default -> function(formula, operands, out);
    };
  }

  private static Node constant(List<String> text, ColumnVector out) {
    out.set(0, text.isEmpty() ? null : Casts.constant(out.type(), text.get(0)));
    for (int row = 1; row < CAPACITY; row++) {
      copy(out, 0, out, row);
    }
    return new Node(out, (rows, count) -> {});
  }

  private static Node checked(Node value) {
    boolean[] nulls = value.values().nulls();
    boolean[][] excuses = value.excuses().toArray(boolean[][]::new);
    return new Node(
        value.values(),
        (rows, count) -> {
          value.step().run(rows, count);
          for (int i = 0; i < count; i++) {
            boolean failed = nulls[rows[i]];
            for (int input = 0; failed && input < excuses.length; input++) {
              failed = !excuses[input][rows[i]];
            }
            if (failed) {
              throw new Failure();
            }
          }
        });
  }

  private static Node isNull(Node value, ColumnVector out) {
    return new Node(
        out,
        (rows, count) -> {
          value.step().run(rows, count);
          for (int i = 0; i < count; i++) {
            out.low()[rows[i]] = value.values().nulls()[rows[i]] ? 1 : 0;
          }
        });
  }

  /** A term with the value {@code decisive} settles a row. A NULL leaves it open. */
  private static Node junction(List<Node> terms, long decisive, ColumnVector out) {
    int[] open = new int[CAPACITY];
    return new Node(
        out,
        (rows, count) -> {
          for (int i = 0; i < count; i++) {
            open[i] = rows[i];
            out.nulls()[rows[i]] = false;
            out.low()[rows[i]] = 1 - decisive;
          }
          int left = count;
          for (Node term : terms) {
            term.step().run(open, left);
            int before = left;
            left = 0;
            for (int i = 0; i < before; i++) {
              int row = open[i];
              boolean unknown = term.values().nulls()[row];
              if (unknown || term.values().low()[row] != decisive) {
                out.nulls()[row] |= unknown;
                open[left++] = row;
              } else {
                out.nulls()[row] = false;
                out.low()[row] = decisive;
              }
            }
          }
        });
  }

  private static Node choice(List<Node> operands, ColumnVector out) {
    int[] open = new int[CAPACITY];
    int[] chosen = new int[CAPACITY];
    return new Node(
        out,
        (rows, count) -> {
          System.arraycopy(rows, 0, open, 0, count);
          int left = count;
          for (int when = 0; when < operands.size() - 1; when += 2) {
            ColumnVector test = operands.get(when).values();
            operands.get(when).step().run(open, left);
            int before = left;
            int taken = 0;
            left = 0;
            for (int i = 0; i < before; i++) {
              int row = open[i];
              if (test.nulls()[row] || test.low()[row] == 0) {
                open[left++] = row;
              } else {
                chosen[taken++] = row;
              }
            }
            take(operands.get(when + 1), chosen, taken, out);
          }
          take(operands.get(operands.size() - 1), open, left, out);
        });
  }

  private static void take(Node result, int[] rows, int count, ColumnVector out) {
    result.step().run(rows, count);
    for (int i = 0; i < count; i++) {
      copy(result.values(), rows[i], out, rows[i]);
    }
  }

  private static void copy(ColumnVector from, int fromRow, ColumnVector to, int row) {
    to.nulls()[row] = from.nulls()[fromRow];
    if (to.low().length == 0) {
      to.bytes()[row] = from.bytes()[fromRow];
      to.start()[row] = from.start()[fromRow];
      to.length()[row] = from.length()[fromRow];
      return;
    }
    to.low()[row] = from.low()[fromRow];
    if (to.high().length > 0) {
      to.high()[row] = from.high()[fromRow];
    }
  }

  /** As in Hive, a NULL operand guards the later ones, except in arithmetic. */
  private static Node function(Formula formula, List<Node> operands, ColumnVector out) {
    TextBuffer texts = new TextBuffer(out);
    IntPredicate kernel = kernel(formula, operands.stream().map(Node::values).toList(), out, texts);
    boolean guards = !formula.operator().isArithmetic();
    boolean[] nulls = out.nulls();
    int[] known = new int[CAPACITY];
    Step step =
        (rows, count) -> {
          texts.clear();
          int left = count;
          int[] candidates = rows;
          for (Node operand : operands) {
            operand.step().run(guards ? candidates : rows, guards ? left : count);
            left = withoutNulls(operand.values().nulls(), candidates, left, known);
            candidates = known;
          }
          for (int i = 0; left < count && i < count; i++) {
            nulls[rows[i]] = true;
          }
          for (int i = 0; i < left; i++) {
            nulls[known[i]] = !kernel.test(known[i]);
          }
        };
    return formula.operator().canFail()
        ? new Node(out, step, operands.stream().flatMap(it -> it.excuses().stream()).toList())
        : new Node(out, step);
  }

  private static int withoutNulls(boolean[] nulls, int[] rows, int count, int[] known) {
    int left = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      known[left] = row;
      left += nulls[row] ? 0 : 1;
    }
    return left;
  }

  /** A kernel fills a row in which no operand is NULL, and gives false if it fails. */
  private static IntPredicate kernel(
      Formula formula, List<ColumnVector> in, ColumnVector out, TextBuffer texts) {
    ColumnVector first = in.get(0);
    List<String> constants = formula.constants();
    return switch (formula.operator()) {
      case NOT -> condition(row -> first.low()[row] == 0, out);
      case COMPARE -> condition(Comparisons.compare(constants.get(0), first, in.get(1)), out);
      case IN -> condition(Comparisons.in(first, constants), out);
      case LIKE -> condition(new LikePattern(constants).over(first), out);
      case RLIKE -> condition(Texts.finds(constants.get(0), first), out);
      case CAST -> Casts.of(first, out, texts);
      case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, ABS, ROUND, MATH ->
          Arithmetic.of(formula, in, out);
      case EXTRACT, LAST_DAY, START_OF, TIME_BETWEEN, ADD_MONTHS, ADD_MILLIS, MOVE ->
          Times.of(formula, in, out);
      default -> Texts.of(formula, in, out, texts);
    };
  }

  private static IntPredicate condition(IntPredicate test, ColumnVector out) {
    long[] truth = out.low();
    return row -> {
      truth[row] = test.test(row) ? 1 : 0;
      return true;
    };
  }
}
