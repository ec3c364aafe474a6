package io.kylinmr.metadata.filter;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Expression.Call;
import io.kylinmr.metadata.filter.Expression.Constant;
import io.kylinmr.metadata.filter.Tokens.Kind;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads one expression in Hive's grammar. Hive's own parser would tie models, and so queries, to
 * one source, and Calcite's knows neither Hive's operators nor their precedence.
 */
final class FilterParser {
  private static final int MAX_DEPTH = 150;
  private static final int MAX_WRITTEN_OUT = 2_000_000;

  /** From the loosest to the tightest. */
  private static final List<List<String>> ARITHMETIC =
      List.of(
          List.of("|"),
          List.of("&"),
          List.of("||"),
          List.of("+", "-"),
          List.of("*", "/", "%", "DIV"),
          List.of("^"));

  private static final List<String> UNITS =
      List.of("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND");
  private static final List<String> CLAUSES =
      List.of("GROUP", "HAVING", "ORDER", "LIMIT", "UNION", "INTERSECT", "EXCEPT");

  private final Model model;
  private final Tokens tokens;
  private int depth;

  private FilterParser(Model model, String text) {
    this.model = model;
    tokens = new Tokens(text);
  }

  /** An error's message is a sentence without a subject; {@link Filter#refusal} adds that. */
  static Expression parse(Model model, String text) {
    FilterParser parser = new FilterParser(model, text);
    Expression whole = parser.expression();
    if (parser.tokens.takeAnyOf(CLAUSES).isPresent()) {
      throw new InvalidInputException(
          "goes on after its condition. Write only what follows WHERE.");
    }
    parser.tokens.expect(Kind.END, "AND, OR or the end");
    checkSize(whole);
    return whole;
  }

  /** Parsing alone does not bound the tree: chained operators deepen it, and LIKE ANY widens it. */
  private static void checkSize(Expression whole) {
    long size = 0;
    List<Expression> level = List.of(whole);
    for (int depth = 0; !level.isEmpty(); depth++) {
      for (Expression part : level) {
        size +=
            part instanceof Expression.Text text
                ? text.value().length()
                : part instanceof Constant constant
                    ? constant.sql().length()
                    : part.operands().size();
      }
      if (depth > MAX_DEPTH || size > MAX_WRITTEN_OUT) {
        throw tooDeep();
      }
      level = level.stream().flatMap(part -> part.operands().stream()).toList();
    }
  }

  private static InvalidInputException tooDeep() {
    return new InvalidInputException("is nested too deeply. Simplify it, or put it in a view.");
  }

  private Expression expression() {
    return deeper(() -> chain("OR", () -> chain("AND", this::negation)));
  }

  private Expression deeper(Supplier<Expression> part) {
    int before = depth;
    descend();
    Expression parsed = part.get();
    depth = before;
    return parsed;
  }

  private void descend() {
    if (++depth > MAX_DEPTH) {
      throw tooDeep();
    }
  }

  private Expression chain(String word, Supplier<Expression> term) {
    List<Expression> terms = new ArrayList<>();
    int before = depth;
    do {
      terms.add(term.get());
      depth = before;
    } while (tokens.skip(word));
    return terms.size() == 1 ? terms.get(0) : Calls.junction(word, terms);
  }

  private Expression negation() {
    if (tokens.skip("NOT") || tokens.skip("!")) {
      return not(deeper(this::negation));
    }
    Expression value = equality();
    if (!tokens.skip("IS")) {
      return value;
    }
    String test = tokens.skip("NOT") ? "IS NOT " : "IS ";
    String what =
        tokens
            .takeAnyOf(List.of("NULL", "TRUE", "FALSE", "UNKNOWN"))
            .orElseThrow(() -> tokens.expected("NULL, TRUE or FALSE"));
    return Calls.condition("IS", "? " + test + what, List.of(value));
  }

  private static Expression not(Expression condition) {
    return Calls.condition("NOT", "NOT ?", List.of(condition));
  }

  private Expression equality() {
    Expression left = comparison();
    while (true) {
      String sign;
      if (tokens.skip("=") || tokens.skip("==")) {
        sign = "=";
      } else if (tokens.skip("<>") || tokens.skip("!=")) {
        sign = "<>";
      } else if (tokens.skip("<=>") || tokens.skip("IS", "NOT", "DISTINCT", "FROM")) {
        sign = "IS NOT DISTINCT FROM";
      } else if (tokens.skip("IS", "DISTINCT", "FROM")) {
        sign = "IS DISTINCT FROM";
      } else {
        return left;
      }
      descend();
      left = Calls.comparison("=", "? " + sign + " ?", List.of(left, comparison()));
    }
  }

  private Expression comparison() {
    Expression left = arithmetic(0);
    Optional<String> sign = tokens.takeAnyOf(List.of("<", "<=", ">", ">="));
    if (sign.isPresent()) {
      return Calls.comparison("<", "? " + sign.get() + " ?", List.of(left, arithmetic(0)));
    } else if (tokens.skip("NOT") || tokens.skip("!")) {
      return not(test(left).orElseThrow(() -> tokens.expected("IN, BETWEEN or LIKE")));
    }
    return test(left).orElse(left);
  }

  private Optional<Expression> test(Expression value) {
    if (tokens.skip("IN")) {
      List<Expression> all = Stream.concat(Stream.of(value), list().stream()).toList();
      return Optional.of(
          Calls.comparison("IN", "? IN (" + Calls.marks(all.size() - 1, ", ") + ")", all));
    } else if (tokens.skip("BETWEEN")) {
      Expression low = arithmetic(0);
      tokens.expect("AND");
      return Optional.of(
          Calls.comparison("BETWEEN", "? BETWEEN ? AND ?", List.of(value, low, arithmetic(0))));
    } else if (tokens.skip("RLIKE") || tokens.skip("REGEXP")) {
      return Optional.of(Calls.function("RLIKE", List.of(value, arithmetic(0))));
    } else if (!tokens.skip("LIKE")) {
      return Optional.empty();
    }
    Optional<String> several = tokens.takeAnyOf(List.of("ANY", "ALL"));
    if (several.isEmpty()) {
      return Optional.of(Calls.like(value, arithmetic(0)));
    }
    List<Expression> each =
        list().stream().<Expression>map(pattern -> Calls.like(value, pattern)).toList();
    return Optional.of(Calls.junction(several.get().equals("ANY") ? "OR" : "AND", each));
  }

  private Expression arithmetic(int level) {
    if (level == ARITHMETIC.size()) {
      return signed();
    }
    Expression left = arithmetic(level + 1);
    while (ARITHMETIC.get(level).contains(tokens.peek(0).key())) {
      descend();
      left = Calls.operator(tokens.take().key(), left, arithmetic(level + 1));
    }
    return left;
  }

  private Expression signed() {
    Optional<String> sign = tokens.takeAnyOf(List.of("-", "+", "~"));
    if (sign.isPresent()) {
      Expression value = deeper(this::signed);
      String form = "(" + sign.get() + " ?)";
      return new Call(sign.get(), form, List.of(value), value.type(), sign.get().equals("~"));
    }
    Expression value = atom();
    while (tokens.skip("[")) {
      descend();
      value = Calls.element(value, expression());
      tokens.expect("]");
    }
    if (tokens.skip(".")) {
      throw new InvalidInputException(
          "takes a field of something that is not a table. Use a view.");
    }
    return interval(value).orElse(value);
  }

  /** Hive lets the word INTERVAL be left out. */
  private Optional<Expression> interval(Expression amount) {
    String unit = tokens.peek(0).key().replaceFirst("S$", "");
    if (!UNITS.contains(unit)) {
      return Optional.empty();
    }
    tokens.take();
    String to =
        tokens.skip("TO")
            ? " TO " + tokens.takeAnyOf(UNITS).orElseThrow(() -> tokens.expected("a unit"))
            : "";
    return Optional.of(Literals.interval(amount, unit, to));
  }

  private Expression atom() {
    Tokens.Token first = tokens.peek(0);
    if (first.kind() == Kind.TEXT) {
      return tokens.text();
    } else if (first.kind() == Kind.NUMBER) {
      return Literals.number(tokens.take().text());
    } else if (first.key().equals("(")) {
      List<Expression> values = list();
      return values.size() == 1 ? values.get(0) : Calls.function("STRUCT", values);
    } else if (first.kind() == Kind.SYMBOL || first.kind() == Kind.END) {
      throw tokens.expected("a value");
    }
    return keyword().orElseGet(this::named);
  }

  private Optional<Expression> keyword() {
    String word = tokens.peek(0).key();
    if (word.matches("DATE|TIMESTAMP") && tokens.peek(1).kind() == Kind.TEXT) {
      return Optional.of(Literals.time(Family.valueOf(tokens.take().key()), tokens.text()));
    } else if (word.matches("SELECT|EXISTS|WITH|ALL|ANY|SOME")
        && (word.equals("SELECT") || tokens.peek(1).key().equals("("))) {
      throw new InvalidInputException(
          "has a subquery. Join the table in the model, or use a view.");
    } else if (word.matches("NULL|TRUE|FALSE")) {
      Family type = word.equals("NULL") ? Family.NULL : Family.BOOLEAN;
      return Optional.of(new Constant(tokens.take().key(), type));
    } else if (word.matches("CURRENT_(DATE|TIMESTAMP)")) {
      tokens.take();
      tokens.skip("(", ")");
      Family type = Family.valueOf(word.substring("CURRENT_".length()));
      return Optional.of(new Call(word, word, List.of(), type, true));
    } else if (tokens.skip("INTERVAL")) {
      return Optional.of(interval(deeper(this::atom)).orElseThrow(() -> tokens.expected("a unit")));
    } else if (tokens.skip("CASE")) {
      return Optional.of(caseExpression());
    } else if (tokens.skip("CAST", "(")) {
      return Optional.of(closed(cast()));
    } else if (tokens.skip("EXTRACT", "(")) {
      String unit = tokens.name().toUpperCase(Locale.ROOT);
      tokens.expect("FROM");
      String name = unit.equals("WEEK") ? "WEEKOFYEAR" : unit.equals("DOW") ? "DAYOFWEEK" : unit;
      return Optional.of(closed(Calls.function(name, List.of(expression()))));
    }
    return Optional.empty();
  }

  private Expression closed(Expression inside) {
    tokens.expect(")");
    return inside;
  }

  private Expression caseExpression() {
    Optional<Expression> subject =
        tokens.peek(0).key().equals("WHEN") ? Optional.empty() : Optional.of(expression());
    StringBuilder form = new StringBuilder(subject.isPresent() ? "CASE ?" : "CASE");
    List<Expression> operands = new ArrayList<>(subject.stream().toList());
    List<Expression> results = new ArrayList<>();
    tokens.expect("WHEN");
    do {
      operands.add(expression());
      tokens.expect("THEN");
      results.add(expression());
      operands.add(results.get(results.size() - 1));
      form.append(" WHEN ? THEN ?");
    } while (tokens.skip("WHEN"));
    if (tokens.skip("ELSE")) {
      results.add(expression());
      operands.add(results.get(results.size() - 1));
      form.append(" ELSE ?");
    }
    tokens.expect("END");
    return Calls.of("CASE", form + " END", operands, Family.widest(results));
  }

  private Expression cast() {
    Expression value = expression();
    tokens.expect("AS");
    String type = tokens.expect(Kind.WORD, "a type").key();
    tokens.skip("PRECISION");
    if (tokens.skip("(")) {
      type += "(" + tokens.expect(Kind.NUMBER, "a size").text();
      type += (tokens.skip(",") ? "," + tokens.expect(Kind.NUMBER, "a scale").text() : "") + ")";
      tokens.expect(")");
    }
    if (!tokens.skip("FORMAT")) {
      return Calls.cast(value, type);
    }
    String form = "CAST(? AS " + type + " FORMAT ?)";
    return new Call("CAST", form, List.of(value, tokens.text()), Calls.familyOf(type), true);
  }

  private Expression named() {
    List<String> parts = new ArrayList<>();
    do {
      parts.add(tokens.name());
    } while (tokens.skip("."));
    return tokens.skip("(") ? function(String.join(".", parts)) : column(parts);
  }

  private Expression function(String name) {
    if (tokens.skip("*") || tokens.skip("DISTINCT")) {
      throw Calls.aggregates();
    } else if (tokens.skip(")")) {
      return Calls.function(name, List.of());
    }
    boolean trim = name.equalsIgnoreCase("TRIM");
    Optional<String> side =
        tokens.takeAnyOf(trim ? List.of("LEADING", "TRAILING", "BOTH") : List.of());
    List<Expression> operands =
        trim && tokens.peek(0).key().equals("FROM") ? new ArrayList<>() : values();
    if (trim && tokens.skip("FROM")) {
      operands.add(0, expression());
      return closed(Calls.function(side.map(FilterParser::trimOf).orElse(name), operands));
    } else if (name.equalsIgnoreCase("FLOOR") && tokens.skip("TO")) {
      return closed(Calls.function("FLOOR_" + tokens.name(), operands));
    } else if (name.equalsIgnoreCase("SUBSTRING") && tokens.skip("FROM")) {
      do {
        operands.add(expression());
      } while (tokens.skip("FOR"));
    }
    return closed(Calls.function(name, operands));
  }

  private static String trimOf(String side) {
    return side.equals("LEADING") ? "LTRIM" : side.equals("TRAILING") ? "RTRIM" : "TRIM";
  }

  private List<Expression> list() {
    tokens.expect("(");
    List<Expression> values = values();
    tokens.expect(")");
    return values;
  }

  private List<Expression> values() {
    List<Expression> values = new ArrayList<>();
    do {
      values.add(expression());
    } while (tokens.skip(","));
    return values;
  }

  /** COL is of the first table that has it; ALIAS.COL and DB.TABLE.COL say which. */
  private Expression column(List<String> parts) {
    String name = parts.get(parts.size() - 1);
    String owner = String.join(".", parts.subList(0, parts.size() - 1)).toUpperCase(Locale.ROOT);
    return model.aliases().stream()
        .filter(
            alias ->
                owner.isEmpty()
                    || owner.equals(alias)
                    || owner.equals(model.table(alias).name().toString()))
        .flatMap(
            alias ->
                model.table(alias).column(name).stream()
                    .map(column -> new ColumnRef(alias, column.name(), column.type())))
        .findFirst()
        .map(Expression.Column::new)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "uses %s, which is not a column of the model's tables. Check the name, and put text in quotes."
                        .formatted(String.join(".", parts))));
  }
}
