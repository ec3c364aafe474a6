package io.kylinmr.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes out of what a project publishes all that some rules deny, hide or limit. */
final class RuledTables {
  private final Project project;
  private final List<AccessRule> rules;

  RuledTables(Project project, List<AccessRule> rules) {
    this.project = project;
    this.rules = rules;
  }

  /**
   * Why a rule no longer says what it was meant to. What it names may live on under another name,
   * so it cannot just be passed by.
   */
  static Optional<String> faultOf(Project project, AccessRule rule) {
    Table table = project.tables().get(rule.table().toString());
    if (table == null) {
      return rule.reach().stream()
          .findAny()
          .map(was -> "The project has no table %s.".formatted(rule.table()));
    }
    Table named =
        rule.kind() == AccessRule.Kind.ROWS
            ? ComputedColumn.addTo(List.of(table), project.computed()).get(0)
            : table;
    return rule.columns().stream()
        .filter(column -> named.column(column).isEmpty())
        .map(column -> "%s has no column %s.".formatted(rule.table(), column))
        .findFirst()
        .or(
            () ->
                rule.reach().stream()
                    .filter(other -> !reachOf(project, rule).contains(other))
                    .map(other -> "No model joins %s to %s.".formatted(other, rule.table()))
                    .findFirst());
  }

  /** A rule's own table, and the others whose rows it limits. */
  static List<TableName> reachOf(Project project, AccessRule rule) {
    RuledTables alone = new RuledTables(project, List.of(rule));
    return project.tables().values().stream()
        .map(Table::name)
        .filter(
            name -> name.equals(rule.table()) || alone.restrictionOf(name, Set.of()).limitsRows())
        .toList();
  }

  boolean fitTheProject() {
    return rules.stream().allMatch(rule -> faultOf(project, rule).isEmpty());
  }

  /** Nothing is visible unless all the rules fit. */
  VisibleTables visible() {
    List<Table> tables = new ArrayList<>();
    Map<TableName, Restriction> restrictions = new HashMap<>();
    for (Table published : fitTheProject() ? project.published().tables() : List.<Table>of()) {
      TableName name = published.name();
      Set<String> hidden = columnsOf(AccessRule.Kind.HIDE, name);
      Table shown = published.keeping(column -> !hidden.contains(column.name()));
      if (rulesOn(AccessRule.Kind.DENY, name).isEmpty() && !shown.columns().isEmpty()) {
        tables.add(shown);
        Restriction restriction = restrictionOf(name, Set.of());
        if (restriction.limitsRows() || !shown.equals(published)) {
          restrictions.put(name, restriction);
        }
      }
    }
    List<ComputedColumn> computed =
        project.published().computed().stream().filter(it -> isOpen(it, tables)).toList();
    return new VisibleTables(
        tables, redactorFor(ComputedColumn.addTo(tables, computed)), restrictions, computed);
  }

  /** A rule that hides a column also hides all that is computed from it. */
  private boolean isOpen(ComputedColumn computed, List<Table> shown) {
    for (ColumnRef needed : computed.needs()) {
      TableName table = computed.model().table(needed.alias()).name();
      if (shown.stream().noneMatch(it -> it.name().equals(table))
          || columnsOf(AccessRule.Kind.HIDE, table).contains(needed.name())) {
        return false;
      }
    }
    return true;
  }

  /** {@code path} has the tables that lead here, so that a circle of joins ends. */
  private Restriction restrictionOf(TableName name, Set<TableName> path) {
    Set<TableName> passed = Sets.union(path, Set.of(name));
    Map<List<Object>, Restriction.Link> links = new LinkedHashMap<>();
    for (Model model : project.models().values()) {
      for (Join join : model.joins()) {
        TableName to = join.table().name();
        if (model.table(join.foreignKey().get(0).alias()).name().equals(name)
            && !passed.contains(to)) {
          Restriction.Link link =
              new Restriction.Link(
                  join.foreignKey().stream().map(ColumnRef::name).toList(),
                  join.primaryKey().stream().map(ColumnRef::name).toList(),
                  join.kind() == Join.Kind.LOOKUP,
                  restrictionOf(to, passed));
          if (link.target().limitsRows()) {
            links.merge(
                List.of(link.foreignKey(), to, link.primaryKey()),
                link,
                (one, other) -> one.unique() ? one : other);
          }
        }
      }
    }
    // Rules on the same columns are alternatives, as two regions are. Others narrow each other.
    Map<List<String>, List<String>> conditions = new LinkedHashMap<>();
    for (AccessRule rule : rulesOn(AccessRule.Kind.ROWS, name)) {
      conditions.computeIfAbsent(rule.columns(), first -> new ArrayList<>()).add(rule.condition());
    }
    Set<String> read = columnsOf(AccessRule.Kind.ROWS, name);
    List<ComputedColumn> computed =
        project.computed().stream()
            .filter(it -> it.table().equals(name) && read.contains(it.name()))
            .toList();
    return new Restriction(
        behind(name, read, computed),
        computed,
        List.copyOf(conditions.values()),
        List.copyOf(links.values()));
  }

  /** The published columns, and those that conditions and computed columns read. */
  private Table behind(TableName name, Set<String> read, List<ComputedColumn> named) {
    List<Column> published = project.published().table(name).map(Table::columns).orElse(List.of());
    return requireNonNull(project.tables().get(name.toString()))
        .keeping(
            column ->
                published.contains(column)
                    || read.contains(column.name())
                    || Stream.concat(project.published().computed().stream(), named.stream())
                        .anyMatch(it -> it.needs(name, column.name())));
  }

  private Redactor redactorFor(List<Table> shown) {
    SetMultimap<TableName, String> aliases = HashMultimap.create();
    for (Model model : project.models().values()) {
      model.aliases().forEach(alias -> aliases.put(model.table(alias).name(), alias));
    }
    // A table's own name is one of its aliases, and must not count as visible.
    aliases.keySet().retainAll(shown.stream().map(Table::name).toList());
    Set<String> names = new HashSet<>(project.cubes().keySet());
    names.add(project.name());
    Redactor redactor =
        Redactor.of(
            ComputedColumn.addTo(project.tables().values(), project.computed()),
            shown,
            aliases,
            names);
    return Audience.under(rules).hasRowRules() ? redactor.hidingRows() : redactor;
  }

  private List<AccessRule> rulesOn(AccessRule.Kind kind, TableName table) {
    return rules.stream()
        .filter(rule -> rule.kind() == kind && rule.table().equals(table))
        .toList();
  }

  private Set<String> columnsOf(AccessRule.Kind kind, TableName table) {
    return rulesOn(kind, table).stream()
        .flatMap(rule -> rule.columns().stream())
        .collect(Collectors.toSet());
  }
}
