package io.kylinmr.source.hive.flat;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimePattern;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.antlr.runtime.CommonToken;
import org.antlr.runtime.Token;
import org.antlr.runtime.TokenStream;
import org.antlr.runtime.tree.Tree;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.apache.hadoop.hive.ql.parse.ParseResult;

/**
 * Reads a model's filter. Its SQL is written anew from the tokens that were checked, so that no
 * comment or trailing text reaches Hive.
 */
final class FilterParser {
  private static final int MAX_CHARACTERS = 1_000_000;
  private static final String PREFIX = "SELECT 1 FROM t WHERE\n";

  /** A column's name in the text, which ends at {@code lastToken}. */
  private record Mention(ColumnRef column, int lastToken) {}

  private final Model model;
  private final String query;

  private FilterParser(Model model, String filter) {
    this.model = model;
    this.query = PREFIX + filter;
  }

  /** The conditions that the filter joins with AND; none for an empty filter. */
  static List<Condition> parse(Model model, Extent extent) {
    if (model.filter().isBlank()) {
      return List.of();
    }
    String filter = model.filter();
    Partitioning partitioning = model.partitioning();
    if (partitioning != null) {
      filter =
          filter
              .replace("${START_DATE}", boundText(partitioning, extent.bounds().start()))
              .replace("${END_DATE}", boundText(partitioning, extent.bounds().end()));
    }
    return new FilterParser(model, filter).conditions();
  }

  private static String boundText(Partitioning partitioning, long millis) {
    return partitioning.dateFormat().isBlank()
        ? Long.toString(millis)
        : new TimePattern(partitioning.dateFormat()).format(PartitionTime.dateTime(millis));
  }

  private List<Condition> conditions() {
    if (query.length() > MAX_CHARACTERS) {
      throw refuse("is longer than %d characters. Put it in a view.".formatted(MAX_CHARACTERS));
    }
    if (query.contains("${")) {
      throw refuse(
          "uses a variable. Only ${START_DATE} and ${END_DATE} exist, and only in a model with a partition column.");
    }
    try {
      ParseResult parsed = new ParseDriver().parse(query, new Configuration(false));
      List<Condition> conditions = new ArrayList<>();
      split(whereClause(parsed.getTree().getChild(0)), parsed.getTokenRewriteStream(), conditions);
      return conditions;
    } catch (ParseException e) {
      String reason = String.valueOf(e.getMessage()).replaceAll("line \\d+:-?\\d+ ", "");
      throw refuse("is not one Hive SQL expression: " + reason.lines().findFirst().orElse(""));
    } catch (StackOverflowError e) {
      throw refuse("is nested too deeply. Simplify it, or put it in a view.");
    }
  }

  private Tree whereClause(Tree root) {
    Tree clauses = root.getChild(1);
    if (root.getType() != HiveParser.TOK_QUERY
        || root.getChild(0).getChild(0).getType() != HiveParser.TOK_TABREF
        || clauses.getChildCount() != 3
        || clauses.getChild(2).getType() != HiveParser.TOK_WHERE) {
      throw refuse("goes on after its condition. Write only what follows WHERE.");
    }
    return clauses.getChild(2).getChild(0);
  }

  private void split(Tree node, TokenStream tokens, List<Condition> conditions) {
    if (node.getType() == HiveParser.KW_AND) {
      for (int child = 0; child < node.getChildCount(); child++) {
        split(node.getChild(child), tokens, conditions);
      }
    } else {
      conditions.add(write(node, tokens, mentions(node)));
    }
  }

  /** Checks every node, and returns the columns by the index of their first token. */
  private Map<Integer, Mention> mentions(Tree expression) {
    Map<Integer, Mention> mentions = new TreeMap<>();
    Deque<Tree> pending = new ArrayDeque<>(List.of(expression));
    while (!pending.isEmpty()) {
      Tree node = pending.pop();
      if (node.getType() == HiveParser.DOT || node.getType() == HiveParser.TOK_TABLE_OR_COL) {
        List<Tree> parts = nameParts(node);
        ColumnRef column = resolve(parts.stream().map(Tree::getText).toList());
        mentions.put(
            parts.get(0).getTokenStartIndex(),
            new Mention(column, parts.get(parts.size() - 1).getTokenStopIndex()));
      } else {
        check(node);
        for (int child = 0; child < node.getChildCount(); child++) {
          pending.push(node.getChild(child));
        }
      }
    }
    return mentions;
  }

  private void check(Tree node) {
    switch (node.getType()) {
      case HiveParser.TOK_SUBQUERY_EXPR, HiveParser.TOK_QUERY ->
          throw refuse("has a subquery. Join the table in the model, or use a view.");
      case HiveParser.TOK_FUNCTIONSTAR, HiveParser.TOK_FUNCTIONDI, HiveParser.TOK_WINDOWSPEC ->
          throw refuse("aggregates rows, but may look at only one at a time. Use a view.");
      case HiveParser.TOK_FUNCTION -> {
        // Casts and operators are named by tokens of their own, which the grammar fixes.
        Tree name = node.getChild(0);
        if (name.getType() == HiveParser.Identifier && !FilterFunctions.allows(name.getText())) {
          throw refuse(
              "calls %s, which is not one of the built-in functions that a filter may use. Use a view."
                  .formatted(name.getText()));
        }
      }
      default -> {}
    }
  }

  private List<Tree> nameParts(Tree node) {
    if (node.getType() == HiveParser.TOK_TABLE_OR_COL) {
      return List.of(node.getChild(0));
    }
    if (node.getType() != HiveParser.DOT) {
      throw refuse("takes a field of something that is not a table. Use a view.");
    }
    return Stream.concat(nameParts(node.getChild(0)).stream(), Stream.of(node.getChild(1)))
        .toList();
  }

  /** COL is of the first table that has it; ALIAS.COL and DB.TABLE.COL say which. */
  private ColumnRef resolve(List<String> parts) {
    String name = parts.get(parts.size() - 1);
    String owner = String.join(".", parts.subList(0, parts.size() - 1)).toUpperCase(Locale.ROOT);
    return Stream.concat(Stream.of(model.factAlias()), model.joins().stream().map(Join::alias))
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
        .orElseThrow(
            () ->
                refuse(
                    "uses %s, which is not a column of the model's tables. Check the name, and put text in quotes."
                        .formatted(String.join(".", parts))));
  }

  private Condition write(Tree node, TokenStream tokens, Map<Integer, Mention> mentions) {
    StringJoiner sql = new StringJoiner(" ", "(", ")");
    int index = node.getTokenStartIndex();
    while (index <= node.getTokenStopIndex()) {
      Mention mention = mentions.get(index);
      if (mention != null) {
        sql.add(ColumnSql.name(mention.column()));
        index = mention.lastToken();
      } else if (tokens.get(index).getChannel() == Token.DEFAULT_CHANNEL) {
        // A token's own text has lost its backquotes.
        CommonToken token = (CommonToken) tokens.get(index);
        sql.add(query.substring(token.getStartIndex(), token.getStopIndex() + 1));
      }
      index++;
    }
    return new Condition(sql.toString(), mentions.values().stream().map(Mention::column).toList());
  }

  private InvalidInputException refuse(String reason) {
    return new InvalidInputException(
        "The filter_condition of model '%s' %s".formatted(model.name(), reason));
  }
}
