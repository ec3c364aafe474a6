package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;

import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT in a view's text that makes at most one row of each row of one table or subquery.
 *
 * @param items each a TOK_SELEXPR
 * @param alias of what it reads
 * @param table null if it reads a subquery
 */
record ViewSelect(
    List<ASTNode> items, @Nullable ASTNode where, String alias, @Nullable TableName table) {

  private static final Set<Integer> NOT_OF_ONE_ROW =
      Set.of(
          HiveParser.TOK_FUNCTIONDI,
          HiveParser.TOK_FUNCTIONSTAR,
          HiveParser.TOK_WINDOWSPEC,
          HiveParser.TOK_SUBQUERY_EXPR,
          HiveParser.TOK_TRANSFORM);

  /** The SELECTs of a view, from the outermost to the one that reads a table. */
  static List<ViewSelect> parse(String text) throws NeedsHiveException {
    ASTNode query;
    try {
      query = child(new ParseDriver().parse(text, new Configuration(false)).getTree(), 0);
    } catch (ParseException e) {
      throw new NeedsHiveException("has a text that cannot be parsed");
    }
    List<ViewSelect> selects = new ArrayList<>();
    while (true) {
      unless(
          query.getType() == HiveParser.TOK_QUERY
              && types(query).equals(List.of(HiveParser.TOK_FROM, HiveParser.TOK_INSERT)),
          "is not one SELECT from a table");
      ASTNode from = child(child(query, 0), 0);
      selects.add(of(from, child(query, 1)));
      if (from.getType() == HiveParser.TOK_TABREF) {
        return selects;
      }
      query = child(from, 0);
    }
  }

  private static ViewSelect of(ASTNode from, ASTNode clauses) throws NeedsHiveException {
    ASTNode select = child(clauses, 1);
    ASTNode last = child(clauses, clauses.getChildCount() - 1);
    boolean filters = last.getType() == HiveParser.TOK_WHERE;
    unless(
        clauses.getChildCount() == (filters ? 3 : 2)
            && select.getType() == HiveParser.TOK_SELECT
            && children(select).allMatch(item -> item.getType() == HiveParser.TOK_SELEXPR)
            && nodes(clauses).noneMatch(node -> NOT_OF_ONE_ROW.contains(node.getType())),
        "does more than select, compute and filter");
    for (ASTNode node : nodes(select).toList()) {
      ViewFunctions.checkIsOfOneRow(node);
    }
    ASTNode name = child(from, 0);
    boolean aliased = types(from).equals(List.of(name.getType(), HiveParser.Identifier));
    boolean table =
        from.getType() == HiveParser.TOK_TABREF
            && (aliased || from.getChildCount() == 1)
            && name.getChildCount() == 2;
    unless(
        table || (from.getType() == HiveParser.TOK_SUBQUERY && aliased),
        "does not read all of one table");
    return new ViewSelect(
        children(select).toList(),
        filters ? child(last, 0) : null,
        word(child(aliased ? from : name, 1)),
        table ? new TableName(word(child(name, 0)), word(child(name, 1))) : null);
  }

  /** The name of the column that a node is, if it is one. */
  Optional<String> column(ASTNode node) {
    if (node.getType() == HiveParser.TOK_TABLE_OR_COL) {
      return Optional.of(word(child(node, 0)));
    }
    return node.getType() == HiveParser.DOT && column(child(node, 0)).equals(Optional.of(alias))
        ? Optional.of(word(child(node, 1)))
        : Optional.empty();
  }

  static String word(ASTNode identifier) {
    return identifier.getText().toUpperCase(Locale.ROOT);
  }

  static ASTNode child(ASTNode node, int index) {
    return (ASTNode) node.getChild(index);
  }

  static Stream<ASTNode> nodes(ASTNode root) {
    List<ASTNode> all = new ArrayList<>(List.of(root));
    for (int i = 0; i < all.size(); i++) {
      children(all.get(i)).forEach(all::add);
    }
    return all.stream();
  }

  private static Stream<ASTNode> children(ASTNode node) {
    return IntStream.range(0, node.getChildCount()).mapToObj(index -> child(node, index));
  }

  private static List<Integer> types(ASTNode node) {
    return children(node).map(ASTNode::getType).toList();
  }
}
