package io.kylinmr.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.DerivedColumn;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.ModelReader;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Gathers what a project's models publish. The lists are kept out of {@link Model}, because they
 * change nothing that a segment holds.
 */
final class PublishedColumns {
  private final List<CubeDefinition> cubes;
  private final SetMultimap<TableName, String> columns = HashMultimap.create();
  private final SetMultimap<TableName, String> aliases = HashMultimap.create();
  private final List<ComputedColumn> computed = new ArrayList<>();
  private final Set<String> definitionNames = new HashSet<>();

  PublishedColumns(String project, Collection<DeclaredCube> cubes) {
    this.cubes = cubes.stream().map(DeclaredCube::definition).toList();
    definitionNames.add(project);
    this.cubes.forEach(cube -> definitionNames.add(cube.name()));
  }

  /** Leaves a note at {@code root} if the model publishes its tables whole. */
  void add(Model model, Node root) {
    definitionNames.add(model.name());
    computed.addAll(ComputedColumn.allOf(List.of(model)));
    model.aliases().forEach(alias -> aliases.put(model.table(alias).name(), alias));
    Optional<List<ColumnRef>> listed = ModelReader.listedColumns(root, model);
    List<ColumnRef> used = usedBy(model);
    Stream.concat(used.stream(), listed.orElseGet(model::columns).stream())
        .flatMap(column -> namedBy(column, model))
        .forEach(column -> columns.put(model.table(column.alias()).name(), column.name()));
    if (listed.isEmpty() && !used.containsAll(model.columns())) {
      suggestColumnList(root.get("dimensions"), model, used);
    }
  }

  /**
   * A measure's expression publishes what it names, since queries must spell it out. A computed
   * column publishes only itself.
   */
  private static Stream<ColumnRef> namedBy(ColumnRef column, Model model) {
    return column.alias().isEmpty()
        ? requireNonNull(column.computation()).names().values().stream().map(model::column)
        : Stream.of(column);
  }

  /** The tables with only their published columns. A table that has none is left out. */
  VisibleTables of(Collection<Table> all) {
    List<Table> published =
        all.stream()
            .filter(table -> columns.containsKey(table.name()))
            .map(table -> table.keeping(it -> columns.containsEntry(table.name(), it.name())))
            .toList();
    List<ComputedColumn> shown =
        computed.stream().filter(it -> columns.containsEntry(it.table(), it.name())).toList();
    Redactor redactor =
        Redactor.of(
            ComputedColumn.addTo(all, computed),
            ComputedColumn.addTo(published, shown),
            aliases,
            definitionNames);
    return new VisibleTables(published, redactor, shown);
  }

  /**
   * A cube that keeps rows, with all that is published of each of its tables among them. A computed
   * column is left to queries if they can get its inputs. A table that no saved model has, as in a
   * draft, is taken to be published whole.
   */
  static DeclaredCube keepAll(DeclaredCube cube, VisibleTables published) {
    CubeDefinition definition = cube.definition();
    Model model = definition.model();
    List<ColumnRef> named = definition.flatColumns();
    Map<TableName, Table> tables = Maps.uniqueIndex(published.queried(), Table::name);
    Predicate<ColumnRef> isPublished =
        column -> {
          Table table = tables.get(model.table(column.alias()).name());
          return table == null || table.column(column.name()).isPresent();
        };
    Predicate<ColumnRef> isNeeded =
        column -> !column.isComputed() || !column.inputs().stream().allMatch(isPublished);
    List<ColumnRef> all =
        model.columns().stream().filter(isPublished.and(isNeeded).or(named::contains)).toList();
    List<ColumnRef> order = requireNonNull(definition.keptRows()).sortedBy();
    return cube.with(definition.keeping(KeptRows.of(definition, all, order)));
  }

  /** The model's keys, partition and filter columns, and all that its cubes name. */
  private List<ColumnRef> usedBy(Model model) {
    List<ColumnRef> used = new ArrayList<>();
    for (Join join : model.joins()) {
      used.addAll(join.foreignKey());
      used.addAll(join.primaryKey());
    }
    Partitioning partitioning = model.partitioning();
    if (partitioning != null) {
      used.addAll(partitioning.columns());
    }
    Filter.ifReadable(model).ifPresent(filter -> used.addAll(filter.columns()));
    for (CubeDefinition cube : cubes) {
      if (cube.model().name().equals(model.name())) {
        used.addAll(cube.flatColumns());
        used.addAll(cube.rowColumns());
        // Of two names for one formula, the flat columns have only the first.
        for (Measure measure : cube.measures()) {
          used.addAll(measure.columns());
          used.addAll(measure.groupByColumns());
        }
        cube.derived().stream().map(DerivedColumn::column).forEach(used::add);
        Optional.ofNullable(cube.keptRows()).ifPresent(kept -> used.addAll(kept.fromSnapshots()));
      }
    }
    return used;
  }

  /**
   * Suggests an empty list, which publishes just what the cubes use and so never needs updating.
   */
  private static void suggestColumnList(Node dimensions, Model model, List<ColumnRef> used) {
    List<ColumnRef> others = model.columns().stream().filter(it -> !used.contains(it)).toList();
    dimensions.note(
        "The model lists no columns, so every user of the project can read its tables whole. To publish only what it and its cubes use, add \"dimensions\": [{\"table\": \"%s\", \"columns\": []}], and list there any of the others that users may read: %s.",
        model.factAlias(), others.stream().map(ColumnRef::toString).collect(joining(", ")));
  }
}
