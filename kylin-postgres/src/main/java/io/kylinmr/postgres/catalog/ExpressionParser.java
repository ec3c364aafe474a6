package io.kylinmr.postgres.catalog;

import com.google.common.base.Ascii;
import io.kylinmr.postgres.catalog.Syntax.Call;
import io.kylinmr.postgres.catalog.Syntax.Literal;
import io.kylinmr.postgres.catalog.Syntax.Subquery;
import io.kylinmr.postgres.catalog.Syntax.Use;
import io.kylinmr.postgres.sql.Token;
import io.kylinmr.postgres.type.PgType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Parses expressions with PostgreSQL's precedence, and writes its keyword forms as calls. */
final class ExpressionParser {
  private static final int IS = 1;
  private static final int COMPARISON = 2;
  private static final int LIKE = 3;
  private static final int OTHER = 4;
  private static final int SUM = 5;
  private static final int PRODUCT = 6;
  private static final Literal NULL = new Literal(PgType.UNKNOWN, null);
  private static final Set<String> WITHOUT_PARENTHESES =
      Set.of(
          "current_catalog",
          "current_role",
          "current_schema",
          "current_timestamp",
          "current_user",
          "session_user",
          "user");

  private final Tokens tokens;
  private final Supplier<Syntax.Query> query;

  ExpressionParser(Tokens tokens, Supplier<Syntax.Query> query) {
    this.tokens = tokens;
    this.query = query;
  }

  Syntax expression() {
    return tokens.nested(() -> terms("or", () -> terms("and", this::negation)));
  }

  List<Syntax> list() {
    return tokens.list(this::expression);
  }

  /** Empty if no ORDER BY comes next. */
  List<Syntax.Order> orderBy() {
    return tokens.accept("order", "by") ? tokens.list(this::order) : List.of();
  }

  private Syntax.Order order() {
    Syntax key = expression();
    boolean descending = !tokens.accept("asc") && tokens.accept("desc");
    boolean nullsFirst =
        tokens.accept("nulls", "first") || (!tokens.accept("nulls", "last") && descending);
    return new Syntax.Order(key, descending, nullsFirst);
  }

  Syntax.Name name() {
    int at = tokens.peek().start();
    List<String> parts = new ArrayList<>(List.of(tokens.label()));
    while (tokens.accept(".")) {
      if (tokens.accept("*")) {
        return new Syntax.Name(parts, true, at);
      }
      parts.add(tokens.label());
    }
    return new Syntax.Name(parts, false, at);
  }

  private Syntax terms(String connective, Supplier<Syntax> term) {
    int at = tokens.peek().start();
    List<Syntax> terms = new ArrayList<>();
    do {
      terms.add(term.get());
    } while (tokens.accept(connective));
    return terms.size() == 1 ? terms.get(0) : new Call(Ascii.toUpperCase(connective), terms, at);
  }

  private Syntax negation() {
    return tokens.accept("not") ? call("NOT", tokens.nested(this::negation)) : above(0);
  }

  /** An expression whose operators all bind more tightly than this level. */
  private Syntax above(int level) {
    return tokens.nested(
        () -> {
          Syntax left = prefixed();
          for (int next = nextLevel(); next > level; next = nextLevel()) {
            tokens.descend();
            left = next == IS ? test(left) : next == LIKE ? predicate(left) : operation(left, next);
          }
          return left;
        });
  }

  private int nextLevel() {
    Token next = tokens.peek(tokens.peek().is("not") ? 1 : 0);
    return switch (next.is(next.text()) ? next.text() : "") {
      case "is", "isnull", "notnull" -> IS;
      case "=", "<>", "!=", "<", "<=", ">", ">=" -> COMPARISON;
      case "like", "ilike", "in", "between" -> LIKE;
      case "operator" -> tokens.peek(1).is("(") ? OTHER : 0;
      case "+", "-" -> SUM;
      case "*", "/", "%" -> PRODUCT;
      default -> next.kind() == Token.Kind.SYMBOL && !"()[],;:".contains(next.text()) ? OTHER : 0;
    };
  }

  private Syntax test(Syntax left) {
    String word = tokens.take().text();
    boolean not = word.equals("notnull") || (word.equals("is") && tokens.accept("not"));
    if (!word.equals("is") || tokens.accept("null") || tokens.accept("unknown")) {
      return negatedIf(not, call("IS NULL", left));
    }
    boolean distinct = tokens.accept("distinct", "from");
    if (!distinct && !tokens.peek().is("true") && !tokens.peek().is("false")) {
      throw tokens.unexpected();
    }
    return negatedIf(not != distinct, call("IS", left, distinct ? above(IS) : primary()));
  }

  private Syntax predicate(Syntax left) {
    boolean not = tokens.accept("not");
    Token word = tokens.take();
    if (word.is("between")) {
      Syntax low = above(LIKE);
      tokens.expect("and");
      return negatedIf(not, call("BETWEEN", left, low, above(LIKE)));
    } else if (word.is("in")) {
      Syntax array =
          tokens.atQuery()
              ? subquery(Use.ARRAY)
              : new Call("IN", tokens.inParentheses(this::list), word.start());
      return new Syntax.Quantified(not ? "<>" : "=", not, left, array, word.start());
    }
    String operator = (not ? "!" : "") + (word.is("like") ? "~~" : "~~*");
    Syntax like = applied(operator, left, LIKE, word.start());
    return like instanceof Call plain && tokens.accept("escape")
        ? call(operator, left, plain.arguments().get(1), above(LIKE))
        : like;
  }

  private Syntax operation(Syntax left, int level) {
    int at = tokens.peek().start();
    boolean spelled = tokens.accept("operator", "(");
    tokens.accept("pg_catalog", ".");
    String operator = tokens.take().text();
    if (spelled) {
      tokens.expect(")");
    }
    return applied(operator.equals("!=") ? "<>" : operator, left, level, at);
  }

  private Syntax applied(String operator, Syntax left, int level, int at) {
    boolean all = tokens.accept("all");
    if (all || tokens.accept("any") || tokens.accept("some")) {
      Syntax array =
          tokens.atQuery() ? subquery(Use.ARRAY) : tokens.inParentheses(this::expression);
      return new Syntax.Quantified(operator, all, left, array, at);
    }
    return new Call(operator, List.of(left, above(level)), at);
  }

  private Syntax prefixed() {
    if (tokens.accept("-")) {
      return call("-", above(PRODUCT));
    } else if (tokens.peek().is("not")) {
      return negation();
    }
    Syntax value = primary();
    while (true) {
      int at = tokens.peek().start();
      if (tokens.accept("::")) {
        value = cast(value, at);
      } else if (tokens.accept("[")) {
        value = call("[]", value, expression());
        tokens.expect("]");
      } else if (tokens.accept(".")) {
        value = call("." + tokens.label(), value);
      } else if (tokens.accept("collate")) {
        // Text has one order here.
        name();
      } else {
        return value;
      }
      tokens.descend();
    }
  }

  private Syntax primary() {
    Token first = tokens.peek();
    if (first.kind() == Token.Kind.STRING) {
      return new Literal(PgType.UNKNOWN, tokens.take().text());
    } else if (first.kind() == Token.Kind.NUMBER) {
      return number(tokens.take().text());
    } else if (first.kind() == Token.Kind.PARAMETER && first.text().length() < 6) {
      return new Syntax.Parameter(Integer.parseInt(tokens.take().text()), first.start());
    } else if (first.is("(")) {
      return tokens.atQuery() ? subquery(Use.SCALAR) : tokens.inParentheses(this::expression);
    } else if (tokens.accept("*")) {
      return new Syntax.Name(List.of(), true, first.start());
    } else if (tokens.accept("null")) {
      return NULL;
    } else if (tokens.accept("true") || tokens.accept("false")) {
      return new Literal(PgType.BOOL, first.is("true"));
    } else if (tokens.accept("case")) {
      return choice(first.start());
    } else if (first.is("exists") && tokens.peek(1).is("(") && tokens.accept("exists")) {
      return subquery(Use.EXISTS);
    } else if (tokens.accept("array", "[")) {
      List<Syntax> items = tokens.peek().is("]") ? List.of() : list();
      tokens.expect("]");
      return new Call("ARRAY", items, first.start());
    } else if (tokens.accept("array")) {
      return subquery(Use.ARRAY);
    } else if (tokens.accept("cast", "(")) {
      Syntax value = expression();
      tokens.expect("as");
      Syntax cast = cast(value, first.start());
      tokens.expect(")");
      return cast;
    }
    return named(first);
  }

  private Syntax named(Token first) {
    boolean called = tokens.peek(1).is("(");
    if (!called && first.is(first.text()) && WITHOUT_PARENTHESES.contains(first.text())) {
      return new Call(tokens.take().text(), List.of(), first.start());
    } else if (!called && !tokens.atName()) {
      throw tokens.unexpected();
    }
    Syntax.Name name = name();
    String last = name.last();
    if (tokens.peek().kind() == Token.Kind.STRING) {
      return new Syntax.Cast(primary(), Types.named(last), -1, name.at());
    }
    return tokens.accept("(") ? function(last, name.at()) : name;
  }

  private static Literal number(String digits) {
    if (digits.matches("\\d{1,18}")) {
      long value = Long.parseLong(digits);
      return new Literal(value == (int) value ? PgType.INT4 : PgType.INT8, value);
    }
    return new Literal(PgType.NUMERIC, Values.decimal(digits));
  }

  private Syntax subquery(Use use) {
    int at = tokens.peek().start();
    return new Subquery(use, tokens.inParentheses(query), at);
  }

  /** The arguments are the operand or TRUE, each WHEN and THEN, and the ELSE. */
  private Syntax choice(int at) {
    List<Syntax> parts = new ArrayList<>();
    parts.add(tokens.peek().is("when") ? new Literal(PgType.BOOL, true) : expression());
    do {
      tokens.expect("when");
      parts.add(expression());
      tokens.expect("then");
      parts.add(expression());
    } while (tokens.peek().is("when"));
    parts.add(tokens.accept("else") ? expression() : NULL);
    tokens.expect("end");
    return new Call("CASE", parts, at);
  }

  private Syntax cast(Syntax value, int at) {
    boolean keyword = tokens.peek().kind() == Token.Kind.WORD && !tokens.peek(1).is(".");
    String name = name().last();
    int length = -1;
    if (tokens.accept("varying")) {
      name = "varchar";
    } else if (keyword && (name.equals("char") || name.equals("character"))) {
      name = "bpchar";
      length = 1;
    } else if (tokens.accept("precision")) {
      name += " precision";
    } else if (tokens.accept("with", "time", "zone")) {
      name += "tz";
    }
    tokens.accept("without", "time", "zone");
    // Other modifiers would pad or round, and are left to be refused.
    if ((name + tokens.peek(1).text()).matches("varchar\\d{1,8}|bpchar1") && tokens.accept("(")) {
      length = Integer.parseInt(tokens.take().text());
      tokens.expect(")");
    }
    PgType type = Types.named(name);
    return new Syntax.Cast(value, tokens.accept("[", "]") ? Types.arrayOf(type) : type, length, at);
  }

  /** After the opening parenthesis. */
  private Syntax function(String name, int at) {
    boolean distinct = tokens.accept("distinct");
    Call call = name.equals("trim") ? trim(at) : new Call(name, arguments(name), at);
    List<Syntax.Order> order = orderBy();
    tokens.expect(")");
    Syntax filter = null;
    if (tokens.accept("filter", "(", "where")) {
      filter = expression();
      tokens.expect(")");
    }
    List<Syntax> partition = null;
    if (tokens.accept("over", "(")) {
      partition = tokens.accept("partition", "by") ? list() : List.of();
      order = orderBy();
      tokens.expect(")");
    }
    return distinct || !order.isEmpty() || filter != null || partition != null
        ? new Syntax.Invocation(call, distinct, order, filter, partition)
        : call;
  }

  private List<Syntax> arguments(String function) {
    List<Syntax> arguments = new ArrayList<>();
    if (function.equals("position")) {
      arguments.add(above(LIKE));
      tokens.expect("in");
    } else if (tokens.peek().is(")") || tokens.accept("*")) {
      return arguments;
    }
    do {
      arguments.add(expression());
    } while (tokens.accept(",")
        || (function.equals("substring") && tokens.accept(arguments.size() == 1 ? "from" : "for")));
    return arguments;
  }

  private Call trim(int at) {
    String name =
        tokens.accept("leading") ? "ltrim" : tokens.accept("trailing") ? "rtrim" : "btrim";
    tokens.accept("both");
    tokens.accept("from");
    List<Syntax> arguments = list();
    if (tokens.accept("from")) {
      arguments.add(0, expression());
    }
    return new Call(name, arguments, at);
  }

  private Syntax negatedIf(boolean not, Syntax test) {
    return not ? call("NOT", test) : test;
  }

  private Call call(String name, Syntax... arguments) {
    return new Call(name, List.of(arguments), tokens.peek(-1).start());
  }
}
