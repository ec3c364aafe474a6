package io.kylinmr.postgres.catalog;

import com.google.common.base.Ascii;
import io.kylinmr.postgres.catalog.Syntax.Alias;
import io.kylinmr.postgres.catalog.Syntax.From;
import io.kylinmr.postgres.catalog.Syntax.Item;
import io.kylinmr.postgres.catalog.Syntax.Query;
import io.kylinmr.postgres.catalog.Syntax.Select;
import io.kylinmr.postgres.catalog.Syntax.SetOperation;
import io.kylinmr.postgres.sql.Token;
import io.kylinmr.postgres.type.PgType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Parses the clauses of PostgreSQL's SELECT. */
final class QueryParser {
  private final Tokens tokens;
  private final ExpressionParser expressions;

  private QueryParser(String sql) {
    tokens = new Tokens(sql);
    expressions = new ExpressionParser(tokens, this::query);
  }

  static Query parse(String sql) {
    QueryParser parser = new QueryParser(sql);
    Query query = parser.query();
    if (parser.tokens.peek().kind() != Token.Kind.END) {
      throw parser.tokens.unexpected();
    }
    return query;
  }

  private Query query() {
    if (tokens.accept("with")) {
      return with(tokens.accept("recursive"));
    }
    Query query = chain(() -> chain(this::term, "intersect"), "union", "except");
    List<Syntax.Order> order = expressions.orderBy();
    Syntax limit = null;
    Syntax offset = null;
    while (true) {
      if (tokens.accept("limit")) {
        limit = tokens.accept("all") ? null : expressions.expression();
      } else if (tokens.accept("offset")) {
        offset = expressions.expression();
        acceptRows();
      } else if (tokens.accept("fetch", "first") || tokens.accept("fetch", "next")) {
        limit = acceptRows() ? new Syntax.Literal(PgType.INT4, 1L) : expressions.expression();
        acceptRows();
        tokens.expect("only");
      } else {
        boolean plain = order.isEmpty() && limit == null && offset == null;
        return plain ? query : new Syntax.Ordered(query, order, limit, offset);
      }
    }
  }

  private boolean acceptRows() {
    return tokens.accept("row") || tokens.accept("rows");
  }

  private Query with(boolean recursive) {
    Alias alias = new Alias(tokens.label(), columnNames());
    tokens.expect("as");
    if (!tokens.accept("not", "materialized")) {
      tokens.accept("materialized");
    }
    Query definition = tokens.inParentheses(this::query);
    tokens.descend();
    return new Syntax.With(
        alias, definition, recursive, tokens.accept(",") ? with(recursive) : query());
  }

  /** A run of one operator stays flat, since drivers write a UNION ALL for each column. */
  private Query chain(Supplier<Query> term, String... operators) {
    Query left = term.get();
    SetOperation run = null;
    while (Stream.of(operators).anyMatch(tokens.peek()::is)) {
      String operator = tokens.take().text();
      boolean all = !tokens.accept("distinct") && tokens.accept("all");
      if (run == null || !run.operator().equals(operator) || run.all() != all) {
        tokens.descend();
        run = new SetOperation(operator, all, new ArrayList<>(List.of(left)));
        left = run;
      }
      run.parts().add(term.get());
    }
    return left;
  }

  private Query term() {
    if (tokens.peek().is("(")) {
      return tokens.inParentheses(this::query);
    } else if (tokens.accept("values")) {
      return new SetOperation("union", true, tokens.list(this::row));
    } else if (tokens.accept("table")) {
      Item all = new Item(new Syntax.Name(List.of(), true, tokens.peek().start()), "");
      return Select.of(List.of(all), List.of(table()));
    }
    tokens.expect("select");
    List<Syntax> distinct = null;
    if (!tokens.accept("all") && tokens.accept("distinct")) {
      distinct = tokens.accept("on") ? tokens.inParentheses(expressions::list) : List.of();
    }
    return new Select(
        distinct,
        tokens.list(this::item),
        tokens.accept("from") ? tokens.list(() -> tokens.nested(this::joins)) : List.of(),
        tokens.accept("where") ? expressions.expression() : null,
        tokens.accept("group", "by") ? expressions.list() : List.of(),
        tokens.accept("having") ? expressions.expression() : null);
  }

  private Query row() {
    List<Item> items = new ArrayList<>();
    for (Syntax value : tokens.inParentheses(expressions::list)) {
      items.add(new Item(value, "column" + (items.size() + 1)));
    }
    return Select.of(items, List.of());
  }

  private Item item() {
    Syntax value = expressions.expression();
    boolean named = tokens.accept("as") || tokens.atName();
    return new Item(value, named ? tokens.label() : nameOf(value, true));
  }

  /** As PostgreSQL names a column. A {@code weak} name gives way to that of a cast around it. */
  private static String nameOf(Syntax value, boolean weak) {
    String name = "";
    if (value instanceof Syntax.Name column && !column.star()) {
      name = column.last();
    } else if (value instanceof Syntax.Invocation invocation) {
      name = invocation.call().name();
    } else if (value instanceof Syntax.Cast cast) {
      name = nameOf(cast.value(), false);
      name = name.isEmpty() && weak ? cast.type().typeName().replaceFirst("^_", "") : name;
    } else if (value instanceof Syntax.Subquery subquery) {
      Query query = subquery.query() instanceof Syntax.Ordered it ? it.query() : subquery.query();
      name =
          subquery.use() != Syntax.Use.SCALAR
              ? Ascii.toLowerCase(subquery.use().name())
              : query instanceof Select select ? select.items().get(0).name() : "";
    } else if (value instanceof Syntax.Call call) {
      name =
          switch (call.name()) {
            case "[]" -> nameOf(call.arguments().get(0), false);
            case ".x", ".n" -> call.name().substring(1);
            case "ARRAY" -> "array";
            case "CASE" -> nameOf(call.arguments().get(call.arguments().size() - 1), false);
            default -> call.name().matches("[a-z_].*") ? call.name() : "";
          };
      name = name.isEmpty() && weak && call.name().equals("CASE") ? "case" : name;
    }
    return name.isEmpty() && weak ? "?column?" : name;
  }

  private From joins() {
    From left = table();
    while (true) {
      boolean right = tokens.accept("right");
      boolean outer = right || tokens.accept("left");
      boolean cross = !outer && tokens.accept("cross");
      if (!outer && !cross && !tokens.peek().is("join") && !tokens.peek().is("inner")) {
        return left;
      }
      tokens.accept(outer ? "outer" : "inner");
      tokens.expect("join");
      tokens.descend();
      From other = cross ? table() : tokens.nested(this::joins);
      Syntax on = !cross && tokens.accept("on") ? expressions.expression() : null;
      if (!cross && on == null) {
        tokens.expect("using");
      }
      List<String> using =
          cross || on != null ? List.of() : tokens.inParentheses(() -> tokens.list(tokens::label));
      left = new Syntax.JoinItem(left, other, outer, right, on, using);
    }
  }

  private From table() {
    boolean lateral = tokens.accept("lateral");
    if (tokens.atQuery()) {
      return new Syntax.QueryItem(tokens.inParentheses(this::query), lateral, alias(""));
    } else if (tokens.peek().is("(")) {
      return tokens.inParentheses(this::joins);
    }
    tokens.accept("only");
    Syntax.Name name = expressions.name();
    String own = name.last();
    if (!tokens.accept("(")) {
      return new Syntax.TableItem(name, alias(own));
    }
    List<Syntax> arguments = tokens.peek().is(")") ? List.of() : expressions.list();
    tokens.expect(")");
    return new Syntax.FunctionItem(
        new Syntax.Call(own, arguments, name.at()),
        tokens.accept("with", "ordinality"),
        alias(own));
  }

  private Alias alias(String otherwise) {
    return tokens.accept("as") || tokens.atName()
        ? new Alias(tokens.label(), columnNames())
        : new Alias(otherwise, List.of());
  }

  private List<String> columnNames() {
    return tokens.peek().is("(")
        ? tokens.inParentheses(() -> tokens.list(tokens::label))
        : List.of();
  }
}
