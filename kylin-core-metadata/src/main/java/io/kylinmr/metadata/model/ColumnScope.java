package io.kylinmr.metadata.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the columns that a definition names. A name that fails is an error at its node. */
public final class ColumnScope {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_.$]*");

  private final Map<String, Table> tables;
  private final boolean complete;

  private final Set<String> unusable;
  private final Map<String, Map<String, ColumnRef>> columnsByAlias = new HashMap<>();

  /**
   * @param tables by alias, the fact table first
   * @param complete false if a table is missing, which then explains any name that is not found
   * @param unusable the names of computed columns that may not be used here
   */
  ColumnScope(
      Map<String, Table> tables, boolean complete, List<ColumnRef> computed, Set<String> unusable) {
    this.tables = tables;
    this.complete = complete;

    this.unusable = unusable;
    tables.forEach(
        (alias, table) -> {
          Map<String, ColumnRef> own = new HashMap<>();
          table
              .columns()
              .forEach(it -> own.put(it.name(), new ColumnRef(alias, it.name(), it.type())));
          columnsByAlias.put(alias, own);
        });
    computed.forEach(it -> requireNonNull(columnsByAlias.get(it.alias())).put(it.name(), it));
  }

  /** For a model that has errors of its own: it finds nothing, and reports no further errors. */
  public static ColumnScope unknown() {
    return new ColumnScope(Map.of(), false, List.of(), Set.of());
  }

  public static ColumnScope of(Model model) {
    Map<String, Table> tables = new LinkedHashMap<>();
    tables.put(model.factAlias(), model.fact());
    model.joins().forEach(join -> tables.put(join.alias(), join.table()));
    return new ColumnScope(tables, true, model.computedColumns(), Set.of());
  }

  /** Reads a column; a bare name is not looked for in the table with this alias. */
  Optional<ColumnRef> columnOutside(String alias, Node node) {
    return node.text().flatMap(text -> find(text, node, other -> !other.equals(alias)));
  }

  public Optional<ColumnRef> column(Node node) {
    return node.text().flatMap(text -> column(text, node));
  }

  /** Reads {@code COL}, {@code ALIAS.COL} or {@code DB.TABLE.COL}. */
  public Optional<ColumnRef> column(String text, Node node) {
    return find(text, node, alias -> true);
  }

  /** Reads a column, or an expression over columns. */
  public Optional<ColumnRef> expression(String text, Node node, ExpressionCompiler compiler) {
    if (!isExpression(text)) {
      return column(text, node);
    }
    return compile(text, null, node, compiler, name -> column(name, node))
        .map(it -> requireNonNullElseGet(it.formula().column(), () -> ColumnRef.of(it)));
  }

  /** Whether a text is neither a column's name nor a misspelling of one. */
  public boolean isExpression(String text) {
    String name = text.substring(text.lastIndexOf('.') + 1);
    return !NAME.matcher(text).matches()
        && !(NAME.matcher(text.substring(0, text.length() - name.length())).matches()
            && tables.keySet().stream().anyMatch(alias -> lookUp(alias, name).isPresent()));
  }

  /** Empty after an error, which {@code columns} reports itself for a name that it cannot find. */
  Optional<Computation> compile(
      String sql,
      @Nullable DataType declared,
      Node node,
      ExpressionCompiler compiler,
      Function<String, Optional<ColumnRef>> columns) {
    try {
      return complete
          ? Optional.of(
              compiler.compile(
                  sql, declared, name -> columns.apply(name).orElseThrow(Reported::new)))
          : Optional.empty();
    } catch (InvalidInputException e) {
      node.error(e);
      return Optional.empty();
    } catch (Reported e) {
      return Optional.empty();
    }
  }

  /** Ends a compilation whose error has been recorded. */
  private static final class Reported extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  boolean has(String alias, String name) {
    return lookUp(alias, name).isPresent();
  }

  /** Reads a column that must be of the table with this alias. */
  public Optional<ColumnRef> columnOf(String alias, String text, Node node) {
    Table table = tables.get(alias);
    if (table == null) {
      return Optional.empty();
    }
    int dot = text.lastIndexOf('.');
    if (dot >= 0) {
      String qualifier = text.substring(0, dot);
      if (!qualifier.equalsIgnoreCase(alias) && !isNamed(table, qualifier)) {
        node.error("'%s' must be a column of %s.", text, alias);
        return Optional.empty();
      }
    }
    String name = text.substring(dot + 1);
    Optional<ColumnRef> column = lookUp(alias, name);
    if (column.isEmpty()) {
      node.error(
          "The table %s has no column '%s'.%s",
          table.name(), name, hint(name, Set.of(alias), node));
    }
    return column;
  }

  /** Reads an alias, or the name of a table that has only one. */
  public Optional<String> alias(String text, Node node) {
    String upper = text.toUpperCase(Locale.ROOT);
    List<String> aliases =
        tables.containsKey(upper)
            ? List.of(upper)
            : tables.keySet().stream().filter(alias -> isNamed(table(alias), text)).toList();
    String ownName = upper.substring(upper.indexOf('.') + 1);
    if (aliases.size() == 1 || aliases.contains(ownName)) {
      return Optional.of(aliases.size() == 1 ? aliases.get(0) : ownName);
    }
    if (!aliases.isEmpty()) {
      node.error("The model has %s more than once. Use one of its aliases: %s.", text, aliases);
    } else if (complete) {
      node.error("The model has no table '%s'. It has %s.", text, tables.keySet());
    }
    return Optional.empty();
  }

  private Optional<ColumnRef> find(String text, Node node, Predicate<String> searched) {
    int dot = text.lastIndexOf('.');
    if (dot >= 0) {
      return alias(text.substring(0, dot), node)
          .flatMap(alias -> columnOf(alias, text.substring(dot + 1), node));
    }
    List<String> owners =
        tables.keySet().stream()
            .filter(alias -> searched.test(alias) && lookUp(alias, text).isPresent())
            // A computed column must not take over a name that a cube uses for another table's.
            .sorted(Comparator.comparing(alias -> lookUp(alias, text).orElseThrow().isComputed()))
            .toList();
    if (owners.isEmpty()) {
      if (complete) {
        node.error(
            "No table of the model has a column '%s'.%s", text, hint(text, tables.keySet(), node));
      }
      return Optional.empty();
    }
    if (owners.size() > 1 && !owners.get(0).equals(tables.keySet().iterator().next())) {
      node.note(
          "%s is taken from %s. Write ALIAS.%s to choose among %s.",
          text, owners.get(0), text, owners);
    }
    return columnOf(owners.get(0), text, node);
  }

  private Optional<ColumnRef> lookUp(String alias, String name) {
    return Optional.ofNullable(
        requireNonNull(columnsByAlias.get(alias)).get(name.toUpperCase(Locale.ROOT)));
  }

  private Table table(String alias) {
    return requireNonNull(tables.get(alias));
  }

  private static boolean isNamed(Table table, String text) {
    return text.equalsIgnoreCase(table.name().name())
        || text.equalsIgnoreCase(table.name().toString());
  }

  private String hint(String name, Set<String> aliases, Node node) {
    if (unusable.contains(name.toUpperCase(Locale.ROOT))) {
      return " A computed column cannot be a join's key or a partition column. Compute it in a view.";
    }
    return node.suggest(
        name,
        aliases.stream()
            .flatMap(alias -> requireNonNull(columnsByAlias.get(alias)).keySet().stream())
            .toList());
  }
}
