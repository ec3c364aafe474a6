package io.kylinmr.hive.files;

import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.runtime.tree.Tree;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.ParseException;

/** Finds the tables that a view reads, in the text that Hive has stored for it. */
public final class ViewSources {
  private static final String DATABASE_OF_VALUES = "_DUMMY_DATABASE";
  private static final Set<Integer> JOINS =
      Set.of(
          HiveParser.TOK_JOIN,
          HiveParser.TOK_CROSSJOIN,
          HiveParser.TOK_LEFTOUTERJOIN,
          HiveParser.TOK_RIGHTOUTERJOIN,
          HiveParser.TOK_FULLOUTERJOIN,
          HiveParser.TOK_LEFTSEMIJOIN);

  /** With these, a view's row depends on other rows, so no range can be pushed down. */
  private static final Set<Integer> ACROSS_ROWS =
      Set.of(
          HiveParser.TOK_WINDOWSPEC,
          HiveParser.TOK_LIMIT,
          HiveParser.TOK_TABLESPLITSAMPLE,
          HiveParser.TOK_CTE);

  /**
   * One reference to a table or view.
   *
   * @param passedOn maps each view column that is an unchanged column of this source to its name
   *     there. A filter on such a column can be pushed down to this source
   */
  public record Source(TableName table, Map<String, String> passedOn) {}

  private ViewSources() {}

  static List<Source> of(HiveTable view, String text) throws IOException {
    Tree query;
    try {
      query = new ParseDriver().parse(text, new Configuration(false)).getTree().getChild(0);
    } catch (ParseException e) {
      throw new IOException("The text of the view %s cannot be parsed.".formatted(view.name()), e);
    }
    boolean plain =
        query.getType() == HiveParser.TOK_QUERY
            && nodes(query).noneMatch(node -> ACROSS_ROWS.contains(node.getType()));
    List<Tree> direct = plain ? joined(query.getChild(0).getChild(0)).toList() : List.of();
    Set<String> ownNames =
        nodes(query)
            .filter(node -> node.getType() == HiveParser.TOK_CTE)
            .flatMap(ViewSources::children)
            .map(clause -> word(clause.getChild(1)))
            .collect(Collectors.toSet());
    List<Source> sources = new ArrayList<>();
    for (Tree reference : nodes(query).filter(n -> n.getType() == HiveParser.TOK_TABREF).toList()) {
      Tree name = reference.getChild(0);
      if (name.getChildCount() == 1) {
        // Hive has written out each table's database, so this should name a WITH clause.
        if (!ownNames.contains(word(name.getChild(0)))) {
          throw new IOException(
              "The view %s does not say which database %s is in. Create it again with that."
                  .formatted(view.name(), word(name.getChild(0))));
        }
      } else if (!word(name.getChild(0)).equals(DATABASE_OF_VALUES)) {
        sources.add(
            new Source(
                new TableName(word(name.getChild(0)), word(name.getChild(1))),
                direct.contains(reference) ? passedOn(view, query, aliasOf(reference)) : Map.of()));
      }
    }
    return sources;
  }

  private static Stream<Tree> joined(Tree from) {
    return JOINS.contains(from.getType())
        ? Stream.concat(joined(from.getChild(0)), joined(from.getChild(1)))
        : Stream.of(from);
  }

  private static String aliasOf(Tree reference) {
    Tree last = reference.getChild(reference.getChildCount() - 1);
    return word(last.getType() == HiveParser.Identifier ? last : reference.getChild(0).getChild(1));
  }

  private static Map<String, String> passedOn(HiveTable view, Tree query, String alias) {
    List<Tree> selected =
        children(query.getChild(1).getChild(1))
            .filter(item -> item.getType() == HiveParser.TOK_SELEXPR)
            .map(item -> item.getChild(0))
            .toList();
    Map<String, String> columns = new HashMap<>();
    for (int i = 0; i < selected.size() && selected.size() == view.columns().size(); i++) {
      Tree value = selected.get(i);
      if (value.getType() == HiveParser.DOT
          && value.getChild(0).getType() == HiveParser.TOK_TABLE_OR_COL
          && word(value.getChild(0).getChild(0)).equals(alias)) {
        columns.put(view.columns().get(i).name(), word(value.getChild(1)));
      }
    }
    return columns;
  }

  private static String word(Tree identifier) {
    return identifier.getText().toUpperCase(Locale.ROOT);
  }

  private static Stream<Tree> nodes(Tree root) {
    return Stream.concat(Stream.of(root), children(root).flatMap(ViewSources::nodes));
  }

  private static Stream<Tree> children(Tree node) {
    return IntStream.range(0, node.getChildCount()).mapToObj(node::getChild);
  }
}
