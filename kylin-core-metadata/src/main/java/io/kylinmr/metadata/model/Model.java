package io.kylinmr.metadata.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fact table and the tables joined to it.
 *
 * @param joins each after the table that it hangs from
 * @param filter a condition on the joined rows, as it was written; empty for none
 * @param implicitFilter whether queries get the filter without stating it, as in Kylin
 * @param partitioning null where a cube has a single segment
 * @param computedColumns each of one of its tables, by that table's alias
 */
public record Model(
    String name,
    String factAlias,
    Table fact,
    List<Join> joins,
    String filter,
    boolean implicitFilter,
    @Nullable Partitioning partitioning,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ColumnRef> computedColumns) {
  public Model {
    joins = List.copyOf(joins);
    computedColumns = computedColumns == null ? List.of() : List.copyOf(computedColumns);
  }

  public Model(
      String name,
      String factAlias,
      Table fact,
      List<Join> joins,
      String filter,
      boolean implicitFilter,
      @Nullable Partitioning partitioning) {
    this(name, factAlias, fact, joins, filter, implicitFilter, partitioning, List.of());
  }

  /** All its tables' columns, and then the computed ones. */
  public List<ColumnRef> columns() {
    List<ColumnRef> all = new ArrayList<>();
    for (String alias : aliases()) {
      table(alias).columns().forEach(it -> all.add(new ColumnRef(alias, it.name(), it.type())));
    }
    all.addAll(computedColumns);
    return all;
  }

  /** The column that is written ALIAS.COLUMN, in upper case. */
  public ColumnRef column(String qualified) {
    return columns().stream().filter(it -> it.toString().equals(qualified)).findAny().orElseThrow();
  }

  public Optional<Join> join(String alias) {
    return joins.stream().filter(join -> join.alias().equals(alias)).findFirst();
  }

  /** Whether any join compares this column of this table, under whichever alias. */
  public boolean isJoinKey(TableName table, String column) {
    return joins.stream()
        .flatMap(join -> Stream.concat(join.primaryKey().stream(), join.foreignKey().stream()))
        .anyMatch(key -> key.name().equals(column) && table(key.alias()).name().equals(table));
  }

  /** The fact table's alias, then the others. */
  public List<String> aliases() {
    return Stream.concat(Stream.of(factAlias), joins.stream().map(Join::alias)).toList();
  }

  public Table table(String alias) {
    return alias.equals(factAlias) ? fact : join(alias).orElseThrow().table();
  }

  /** The tables that are snapshotted, each with the joins to it. */
  public Map<Table, List<Join>> lookups() {
    return joins.stream()
        .filter(join -> join.kind() == Join.Kind.LOOKUP)
        .collect(Collectors.groupingBy(Join::table, LinkedHashMap::new, Collectors.toList()));
  }

  /** Whether a fact row's time is known before any join. */
  public boolean isPartitionedByFact() {
    return partitioning != null
        && partitioning.columns().stream().allMatch(column -> column.alias().equals(factAlias));
  }

  public Model withJoins(List<Join> others) {
    return new Model(
        name, factAlias, fact, others, filter, implicitFilter, partitioning, computedColumns);
  }

  Model withComputedColumns(List<ColumnRef> others) {
    return new Model(name, factAlias, fact, joins, filter, implicitFilter, partitioning, others);
  }

  /** This model's version of a stored column. Empty if it is gone, or its type no longer fits. */
  public Optional<ColumnRef> currentColumn(ColumnRef stored) {
    if (stored.isComputed()) {
      boolean fits = stored.inputs().stream().allMatch(input -> currentColumn(input).isPresent());
      return fits ? Optional.of(stored) : Optional.empty();
    }
    return find(stored).filter(own -> own.type().subsumes(stored.type()));
  }

  /** Whether data stored under this earlier model can serve a column as it is declared now. */
  public boolean holds(ColumnRef wanted) {
    return find(wanted).filter(own -> wanted.type().subsumes(own.type())).isPresent();
  }

  private Optional<ColumnRef> find(ColumnRef like) {
    return (like.alias().equals(factAlias)
            ? Optional.of(fact)
            : join(like.alias()).map(Join::table))
        .flatMap(table -> table.column(like.name()))
        .map(column -> new ColumnRef(like.alias(), column.name(), column.type()));
  }
}
