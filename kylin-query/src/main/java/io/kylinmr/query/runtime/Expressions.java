package io.kylinmr.query.runtime;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.sql.Placeholders;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlTypes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.function.Function1;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexExecutorImpl;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** Evaluates single expressions at one query's time. Compiled code is shared among queries. */
public final class Expressions implements RexExecutor {
  /** Calls whose literals can be replaced by inputs. Other calls need theirs at compile time. */
  private static final Set<SqlKind> TAKE_VALUES =
      Sets.union(
              SqlKind.BINARY_COMPARISON,
              Set.of(SqlKind.CAST, SqlKind.LIKE, SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES))
          .immutableCopy();

  private static final int LARGEST_FOLDED_BYTES = 20_000;

  private final Cache<String, Function1<DataContext, @Nullable Object @Nullable []>> compiled;
  private final Variables variables;
  private final @Nullable QueryBudget budget;

  public Expressions() {
    this(
        CacheBuilder.newBuilder()
            .maximumWeight(10_000_000)
            .<String, Function1<DataContext, @Nullable Object @Nullable []>>weigher(
                (key, code) -> 5000 + key.length())
            .build(),
        Variables.at(0),
        null);
  }

  private Expressions(
      Cache<String, Function1<DataContext, @Nullable Object @Nullable []>> compiled,
      Variables variables,
      @Nullable QueryBudget budget) {
    this.budget = budget;
    this.compiled = compiled;
    this.variables = variables;
  }

  public Expressions at(Variables now) {
    return new Expressions(compiled, now, budget);
  }

  /** The same, spending one query's time and memory. They fail once its budget is closed. */
  public Expressions within(QueryBudget limits) {
    return new Expressions(compiled, variables, limits);
  }

  /** Throws if the query has been stopped or refused, which may be why an expression failed. */
  public void checkBudget() {
    if (budget != null) {
      budget.check();
    } else if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
  }

  /** A function, for one thread, of a row of the given types in Calcite's forms. */
  public Function<@Nullable Object[], @Nullable Object> compile(
      RexNode expression, List<RelDataType> inputs) {
    return bind(prepare(expression, inputs));
  }

  /** An expression's code and constants. It holds nothing of a query, so any may use it. */
  public static final class Prepared {
    private final Function1<DataContext, @Nullable Object @Nullable []> code;
    private final List<@Nullable Object> values;
    private final Map<String, Object> sets;

    private Prepared(
        Function1<DataContext, @Nullable Object @Nullable []> code,
        List<@Nullable Object> values,
        Map<String, Object> sets) {
      this.code = code;
      this.values = values;
      this.sets = sets;
    }

    /** For one thread. The context has its meter and its sets. */
    Function<@Nullable Object[], @Nullable Object> in(Variables context) {
      @Nullable Object[] record = values.toArray();
      Variables own = context.with(Map.of("inputRecord", record));
      return row -> {
        System.arraycopy(row, 0, record, 0, row.length);
        return requireNonNull(code.apply(own))[0];
      };
    }
  }

  private QueryBudget limits() {
    return budget == null ? new QueryBudget(Settings.DEFAULTS) : budget;
  }

  /** The dear half of {@link #compile}. */
  public Prepared prepare(RexNode expression, List<RelDataType> inputs) {
    // Calcite would read a placeholder as NULL.
    checkArgument(Placeholders.in(expression).isEmpty(), "A placeholder has no value");
    Rex rex = new Rex(new RexBuilder(new SqlTypes()));
    ValueLists lists = new ValueLists(rex, this);
    RexNode shortened = expression.accept(lists);
    boolean large = CodeSize.check(shortened);
    RexNode main = large ? shortened.accept(new Subroutines(rex, this, lists)) : shortened;
    return generate(main, inputs, lists.sets(), large);
  }

  /** Makes one Java method of an expression. */
  Prepared generate(
      RexNode expression, List<RelDataType> inputs, Map<String, Object> sets, boolean large) {
    Rex rex = new Rex(new RexBuilder(new SqlTypes()));
    List<RelDataType> types = new ArrayList<>(inputs);
    List<@Nullable Object> values = new ArrayList<>(Collections.nCopies(inputs.size(), null));
    // Literals become inputs, so that expressions which differ only in them are compiled once.
    RexNode lifted = expression.accept(literalsToInputs(types, values));
    for (RexShuttle correction : Corrections.inOrder(rex)) {
      lifted = lifted.accept(correction);
    }
    RexNode general = lifted;
    RelDataType rowType = rex.types().row(types);
    String key = general + rowType.getFullTypeString() + CallTypes.of(general);
    Function1<DataContext, @Nullable Object @Nullable []> known = compiled.getIfPresent(key);
    if (known == null) {
      known =
          limits()
              .compile(
                  large,
                  () ->
                      RexExecutorImpl.getExecutable(rex.builder(), List.of(general), rowType)
                          .getFunction());
      compiled.put(key, known);
    }
    return new Prepared(known, values, sets);
  }

  /** The other half. */
  public Function<@Nullable Object[], @Nullable Object> bind(Prepared prepared) {
    Meter meter = new Meter(limits());
    Variables context = variables.with(prepared.sets).with(Map.of(Meter.VARIABLE, meter));
    Function<@Nullable Object[], @Nullable Object> code =
        prepared.in(Subroutines.bind(prepared.sets, context));
    return row -> {
      meter.check();
      try {
        return code.apply(row);
      } finally {
        meter.releaseText();
      }
    };
  }

  /** Replaces literals with further inputs, whose types and values it adds to these lists. */
  private static RexShuttle literalsToInputs(
      List<RelDataType> types, List<@Nullable Object> values) {
    return new RexShuttle() {
      @Override
      public RexNode visitCall(RexCall call) {
        if (!call.isA(TAKE_VALUES)) {
          return super.visitCall(call);
        }
        List<RexNode> operands = new ArrayList<>();
        for (RexNode operand : call.getOperands()) {
          Object value = operand instanceof RexLiteral literal ? CalciteValues.of(literal) : null;
          if (value == null) {
            operands.add(operand.accept(this));
          } else {
            operands.add(new RexInputRef(types.size(), operand.getType()));
            types.add(operand.getType());
            values.add(value);
          }
        }
        return call.clone(call.getType(), operands);
      }
    };
  }

  /** The value of an expression that has no columns, in Calcite's form. */
  public @Nullable Object evaluate(RexNode constant) {
    Object value = constant instanceof RexLiteral literal ? CalciteValues.of(literal) : null;
    return value != null ? value : compile(constant, List.of()).apply(new Object[0]);
  }

  @Override
  public void reduce(RexBuilder rex, List<RexNode> constants, List<RexNode> reduced) {
    for (RexNode constant : constants) {
      try {
        Object value = evaluate(constant);
        // A plan is copied, printed and cached, none of which is counted.
        boolean isLong = QueryBudget.sizeOf(value) > LARGEST_FOLDED_BYTES;
        reduced.add(isLong ? constant : rex.makeLiteral(value, constant.getType(), true));
      } catch (RuntimeException e) {
        checkBudget();
        // It may sit in a branch that no row takes; if one does, it fails then.
        reduced.add(constant);
      }
    }
  }
}
