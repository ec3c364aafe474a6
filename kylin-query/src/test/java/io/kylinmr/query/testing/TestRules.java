package io.kylinmr.query.testing;

import io.kylinmr.catalog.AccessRule;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.RuleConditions;
import java.io.IOException;
import java.util.List;

/** Rules on the tables of a warehouse, made as the server makes them. */
public record TestRules(Warehouse warehouse) {
  public AccessRule deny(String table) throws IOException {
    return made(AccessRule.Kind.DENY, table, List.of(), "");
  }

  public AccessRule hide(String table, String... columns) throws IOException {
    return made(AccessRule.Kind.HIDE, table, List.of(columns), "");
  }

  public AccessRule rows(String table, String condition) throws IOException {
    Table whole =
        warehouse.catalog().table(Warehouse.PROJECT, TableName.parse(table)).orElseThrow();
    List<String> columns =
        RuleConditions.columnsOf(whole, warehouse.catalog().models(Warehouse.PROJECT), condition);
    return made(AccessRule.Kind.ROWS, table, columns, condition);
  }

  private AccessRule made(
      AccessRule.Kind kind, String table, List<String> columns, String condition)
      throws IOException {
    AccessRule rule = new AccessRule(kind, TableName.parse(table), columns, condition, List.of());
    return rule.reaching(warehouse.catalog().reachOf(Warehouse.PROJECT, rule));
  }
}
