package io.kylinmr.catalog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Withholds text that names an unpublished column or table, and so may quote its values too. It is
 * for text that is written once for all readers, or by Hive: logs, failures and notes. Where it is
 * in doubt, it withholds.
 */
public final class Redactor {
  public static final String WITHHELD =
      "(Only the project's admins may read this, as it names something that is not published.)";

  static final Redactor NONE = new Redactor(List.of(), Set.of(), false);

  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_]+");
  private static final Pattern DOT = Pattern.compile("[`\"]?\\.[`\"]?");
  private static final Pattern PLAIN_WORD = Pattern.compile("\\p{L}\\p{Ll}*(?<=\\p{Ll})");
  private static final Set<String> BEFORE_A_NAME = Set.of("COLUMN", "FIELD", "TABLE");

  /** How some versions of Hive begin to quote a whole row. */
  private static final Pattern ROW = Pattern.compile("while processing (row|writable)");

  /**
   * @param owners what may stand before it: a column's table and aliases, or a table's database
   * @param shared whether something visible has the same name
   */
  private record Hidden(String name, Set<String> owners, boolean shared) {}

  private final ImmutableListMultimap<String, Hidden> byFirstWord;
  private final Set<String> qualifiers;
  private final boolean hidesRows;

  private Redactor(List<Hidden> hidden, Set<String> qualifiers, boolean hidesRows) {
    this.hidesRows = hidesRows;
    byFirstWord =
        Multimaps.index(
            hidden, it -> wordsOf(it.name()).stream().findFirst().map(Redactor::upper).orElse(""));
    this.qualifiers = qualifiers;
  }

  /** {@code otherNames} are those of the project, its models and its cubes. */
  static Redactor of(
      Collection<Table> all,
      List<Table> published,
      SetMultimap<TableName, String> aliases,
      Set<String> otherNames) {
    Set<String> qualifiers = new HashSet<>(aliases.values());
    Set<String> visible = new HashSet<>();
    otherNames.forEach(name -> visible.add(name.toUpperCase(Locale.ROOT)));
    for (Table table : published) {
      Collections.addAll(qualifiers, table.name().database(), table.name().name());
      table.columns().forEach(column -> visible.add(column.name()));
    }
    visible.addAll(qualifiers);
    List<Hidden> hidden = new ArrayList<>();
    for (Table table : all) {
      TableName name = table.name();
      Table shown =
          published.stream().filter(it -> it.name().equals(name)).findFirst().orElse(null);
      if (shown == null) {
        hidden.add(new Hidden(name.name(), Set.of(name.database()), visible.contains(name.name())));
        continue;
      }
      Set<String> owners = Set.copyOf(Sets.union(aliases.get(name), Set.of(name.name())));
      for (Column column : table.columns()) {
        if (!shown.columns().contains(column)) {
          hidden.add(new Hidden(column.name(), owners, visible.contains(column.name())));
        }
      }
    }
    return new Redactor(hidden, qualifiers, false);
  }

  Redactor hidingRows() {
    return new Redactor(byFirstWord.values().asList(), qualifiers, true);
  }

  /** If so, text that may count or quote any row must be withheld, whatever it names. */
  public boolean hidesRows() {
    return hidesRows;
  }

  /** With {@link #WITHHELD} in place of each line that {@link #reveals} something. */
  public String redact(String text) {
    return reveals(text)
        ? text.lines().map(line -> reveals(line) ? WITHHELD : line).collect(joining("\n"))
        : text;
  }

  /** For SQL, where a name looks like any other word. */
  public boolean isRevealedBySql(String sql) {
    return reveals(sql.toUpperCase(Locale.ROOT));
  }

  public boolean reveals(String text) {
    if (byFirstWord.isEmpty()) {
      return false;
    }
    List<MatchResult> words = wordsOf(text);
    Set<String> all = words.stream().map(Redactor::upper).collect(toSet());
    for (int i = 0; i < words.size(); i++) {
      MatchResult word = words.get(i);
      String before = i == 0 ? "" : upper(words.get(i - 1));
      String gap = text.substring(i == 0 ? 0 : words.get(i - 1).end(), word.start());
      for (Hidden hidden : byFirstWord.get(upper(word))) {
        if (text.toUpperCase(Locale.ROOT).contains(hidden.name())
            && !isProse(text, word, before)
            && (!hidden.shared()
                || isMeant(hidden, DOT.matcher(gap).matches() ? before : "", all))) {
          return true;
        }
      }
    }
    return ROW.matcher(text).find();
  }

  /** Whether a name that is both hidden and visible may mean the hidden one here. */
  private boolean isMeant(Hidden hidden, String qualifier, Set<String> words) {
    return (qualifiers.contains(qualifier) || hidden.owners().contains(hidden.name()))
        ? hidden.owners().contains(qualifier)
        : !Collections.disjoint(hidden.owners(), words);
  }

  /**
   * Whether it is an ordinary word. A hidden column TIME must not hide every sentence about time.
   */
  private static boolean isProse(String text, MatchResult word, String before) {
    String after = text.substring(word.end(), Math.min(text.length(), word.end() + 2)) + " ";
    return PLAIN_WORD.matcher(word.group()).matches()
        && !BEFORE_A_NAME.contains(before)
        && (word.start() == 0 || Character.isWhitespace(text.charAt(word.start() - 1)))
        && Character.isWhitespace(after.charAt(after.startsWith(".") ? 1 : 0));
  }

  private static List<MatchResult> wordsOf(String text) {
    return WORD.matcher(text).results().toList();
  }

  private static String upper(MatchResult word) {
    return word.group().toUpperCase(Locale.ROOT);
  }
}
