package io.kylinmr.postgres.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import io.kylinmr.postgres.catalog.Values.Array;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One form of a function or an operator.
 *
 * @param parameters names of types, or {@code T} and {@code T[]} for one type that the arguments
 *     share, {@code N} for such a number, {@code any}, or {@code shown} for any value as its text.
 *     The last may end in {@code ...}
 * @param result the name of a type, T or T[]; or a record's fields
 * @param strict whether a NULL argument gives NULL, or for an aggregate, is left out
 * @param body gives an Array of the rows of a set. An aggregate gets an Array of each argument
 */
record Routine(
    String name, List<String> parameters, String result, Kind kind, boolean strict, Body body) {
  private static final Pattern SIGNATURE =
      Pattern.compile("(lax )?(aggregate )?(.+?)\\((.*?)\\) (setof )?(.+)");

  enum Kind {
    SCALAR,
    SET,
    AGGREGATE
  }

  /** Made once for each place that calls it. */
  interface Body {
    Function<Arguments, @Nullable Object> bind(Execution execution, List<Expr> arguments);
  }

  /** The values of one call. */
  record Arguments(Execution execution, List<Expr> bound, List<@Nullable Object> values) {
    Object get(int index) {
      return requireNonNull(values.get(index));
    }

    String text(int index) {
      return (String) get(index);
    }

    /** For a parameter that some forms lack. */
    String text(int index, String otherwise) {
      return index < values.size() ? text(index) : otherwise;
    }

    long number(int index) {
      return (Long) get(index);
    }

    Array array(int index) {
      return (Array) get(index);
    }

    Stream<@Nullable Object> items(int index) {
      return values.get(index) == null ? Stream.empty() : array(index).items().stream();
    }

    Budget budget() {
      return execution.budget;
    }
  }

  /** A routine with arguments that fit it. */
  record Match(
      Routine routine,
      PgType type,
      Execution execution,
      List<Expr> arguments,
      Function<Arguments, @Nullable Object> body) {
    @Nullable Object call() {
      List<@Nullable Object> values = Arrays.asList(Expr.valuesOf(arguments));
      return routine.strict && values.contains(null) ? null : apply(values);
    }

    @Nullable Object apply(List<@Nullable Object> values) {
      execution.budget.step(values);
      try {
        Object result = body.apply(new Arguments(execution, arguments, values));
        return result instanceof Long number
            ? (Object) Values.fit(number, type)
            : execution.budget.made(result);
      } catch (ArithmeticException e) {
        throw Values.outOfRange(type);
      }
    }

    /** The rows of a set, or the one value of another function. */
    List<@Nullable Object> rows() {
      Object result = call();
      if (routine.kind != Kind.SET) {
        return Collections.singletonList(result);
      }
      return result == null ? List.of() : ((Array) result).items();
    }
  }

  /** Reads {@code [lax] [aggregate] name, other(type, type) [setof] type}. */
  static List<Routine> of(String signature, Body body) {
    Matcher parts = SIGNATURE.matcher(signature);
    checkArgument(parts.matches(), signature);
    Kind kind =
        parts.group(2) != null ? Kind.AGGREGATE : parts.group(5) != null ? Kind.SET : Kind.SCALAR;
    List<String> parameters = Splitter.on(", ").omitEmptyStrings().splitToList(parts.group(4));
    return Splitter.on(", ")
        .splitToStream(parts.group(3))
        .map(
            name ->
                new Routine(name, parameters, parts.group(6), kind, parts.group(1) == null, body))
        .toList();
  }

  /** Empty unless it gives records. */
  List<PgColumn> fields() {
    return result.contains(" ")
        ? Splitter.on(", ").withKeyValueSeparator(' ').split(result).entrySet().stream()
            .map(field -> new PgColumn(field.getKey(), Types.named(field.getValue())))
            .toList()
        : List.of();
  }

  /** Null if the arguments do not fit. */
  @Nullable Match match(Execution execution, List<Expr> given) {
    boolean variadic = parameters.stream().anyMatch(parameter -> parameter.endsWith("..."));
    if (variadic ? given.size() < parameters.size() : given.size() != parameters.size()) {
      return null;
    }
    List<PgType> shared = new ArrayList<>(List.of(PgType.UNKNOWN));
    for (int i = 0; i < given.size(); i++) {
      PgType own = given.get(i).type();
      // Beside a single value a literal is no array, or 'a' || 1 would append to one.
      boolean open = own == PgType.UNKNOWN && !parameters.contains("T");
      PgType element = open ? own : Types.elementOf(own);
      boolean fits =
          switch (parameter(i)) {
            case "any", "shown" -> true;
            case "T" -> shared.add(own);
            case "N" -> Types.isImplicit(own, PgType.NUMERIC) && shared.add(own);
            case "T[]" -> element != null && shared.add(element);
            default -> Types.isImplicit(own, Types.named(parameter(i)));
          };
      if (!fits) {
        return null;
      }
    }
    PgType common = Types.common(shared).map(Types::known).orElse(null);
    if (common == null || (parameters.contains("N") && Types.isText(common))) {
      return null;
    }
    List<Expr> arguments =
        IntStream.range(0, given.size())
            .mapToObj(i -> passed(execution, given.get(i), parameter(i), common))
            .toList();
    PgType type = result.contains(" ") ? PgType.RECORD : typeOf(result, common);
    return new Match(this, type, execution, arguments, body.bind(execution, arguments));
  }

  private String parameter(int index) {
    return parameters.get(Math.min(index, parameters.size() - 1)).replace("...", "");
  }

  private static Expr passed(Execution execution, Expr value, String parameter, PgType shared) {
    Casts casts = execution.casts;
    if (parameter.equals("shown") && value.type() == PgType.BOOL) {
      return new Expr.Computed(
          PgType.TEXT,
          () -> value.get() instanceof Boolean it ? casts.text(it, value.type()) : null);
    }
    return casts.cast(
        value,
        switch (parameter) {
          case "any" -> Types.known(value.type());
          case "shown" -> PgType.TEXT;
          default -> typeOf(parameter, shared);
        });
  }

  private static PgType typeOf(String name, PgType shared) {
    return switch (name) {
      case "T", "N" -> shared;
      case "T[]" -> Types.arrayOf(shared);
      default -> Types.named(name);
    };
  }
}
