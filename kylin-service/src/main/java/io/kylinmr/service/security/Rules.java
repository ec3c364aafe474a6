package io.kylinmr.service.security;

import com.google.common.base.Joiner;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.RuleConditions;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The rules that keep users and groups from tables, columns and rows. */
public record Rules(Users users, Catalog catalog) {
  /** The oldest first. */
  public List<Rule> list() throws IOException {
    return users.stored().rules();
  }

  /**
   * Saves a rule, once it is known to fit the project.
   *
   * @param table as DB.TABLE, or by its name alone if no other table has that
   * @param columns those to hide
   * @param condition that which the rows must pass
   */
  public Rule add(
      String project,
      Holder holder,
      AccessRule.Kind kind,
      String table,
      List<String> columns,
      String condition)
      throws IOException {
    if (columns.isEmpty() == (kind == AccessRule.Kind.HIDE)
        || condition.isBlank() == (kind == AccessRule.Kind.ROWS)) {
      throw new InvalidInputException(
          "A rule that hides takes columns, one on rows takes a condition, and one that denies takes neither.");
    }
    Table found = tableOf(project, table);
    List<Model> models = catalog.models(project);
    List<String> named =
        kind == AccessRule.Kind.ROWS
            ? RuleConditions.columnsOf(found, models, condition)
            : columns.stream()
                .map(column -> columnOf(found, models, column))
                .distinct()
                .sorted()
                .toList();
    AccessRule bare = new AccessRule(kind, found.name(), named, condition.strip(), List.of());
    AccessRule access = bare.reaching(catalog.reachOf(project, bare));
    return users.update(
        draft -> {
          if (!holder.group() && draft.user(holder.name()).serverAdmin()) {
            throw new ConflictException(
                "No rule binds %s, who is a server admin. Revoke that first."
                    .formatted(holder.name()));
          }
          return draft.add(project, draft.existing(holder), access);
        });
  }

  public void remove(long id) throws IOException {
    if (!users.update(draft -> draft.rules.removeIf(rule -> rule.id() == id))) {
      throw new NotFoundException("There is no rule %d. `rule list` shows them.".formatted(id));
    }
  }

  /** Why a rule no longer fits its project. It then keeps its users from more, never from less. */
  public Optional<String> faultOf(Rule rule) throws IOException {
    AccessRule access = rule.access();
    try {
      Optional<String> fault = catalog.faultOf(rule.project(), access);
      if (fault.isEmpty() && access.kind() == AccessRule.Kind.ROWS) {
        RuleConditions.columnsOf(
            tableOf(rule.project(), access.table().toString()),
            catalog.models(rule.project()),
            access.condition());
      }
      return fault;
    } catch (UserException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  /** {@code name} is as in {@link #add}. */
  public Table tableOf(String project, String name) throws IOException {
    List<Table> all = catalog.tables(project);
    List<Table> named =
        all.stream()
            .filter(
                table ->
                    name.equalsIgnoreCase(
                        name.contains(".") ? table.name().toString() : table.name().name()))
            .toList();
    if (named.size() != 1) {
      List<String> names = all.stream().map(table -> table.name().toString()).toList();
      throw new NotFoundException(
          "The project '%s' has no single table '%s'.%s Write DB.TABLE, as `tables` lists it."
              .formatted(project, name, Suggestions.didYouMean(name, names)));
    }
    return named.get(0);
  }

  private static String columnOf(Table table, List<Model> models, String name) {
    for (ComputedColumn computed : ComputedColumn.allOf(models)) {
      if (computed.table().equals(table.name()) && computed.name().equalsIgnoreCase(name)) {
        throw new InvalidInputException(
            "%s is computed, and could be worked out again from %s. Hide one of those, which hides it too."
                .formatted(computed.name(), Joiner.on(", ").join(computed.column().inputs())));
      }
    }
    List<String> names = table.columns().stream().map(Column::name).toList();
    return table
        .column(name)
        .map(Column::name)
        .orElseThrow(
            () ->
                new NotFoundException(
                    "%s has no column '%s'.%s Check the name."
                        .formatted(table.name(), name, Suggestions.didYouMean(name, names))));
  }
}
