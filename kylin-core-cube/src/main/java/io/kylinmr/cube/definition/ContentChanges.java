package io.kylinmr.cube.definition;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.Topic;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a wanted definition differs from the one that a segment was built with. Names of measures and
 * models, unused columns and wider types make no difference.
 */
public final class ContentChanges {
  private final CubeDefinition before;
  private final CubeDefinition after;
  private final List<String> changes = new ArrayList<>();

  private ContentChanges(CubeDefinition before, CubeDefinition after) {
    this.before = before;
    this.after = after;
  }

  /** One line for each, such as "measures: adds SUM(SALES.TAX bigint)". */
  public static List<String> between(CubeDefinition before, CubeDefinition after) {
    ContentChanges found = new ContentChanges(before, after);
    found.compareRows();
    found.compareSets("joins", cube -> cube.model().joins(), found::describe);
    found.compareKeys();
    int earlier = found.changes.size();
    found.compareSets("measures", CubeDefinition::measures, found::describe);
    if (found.changes.size() == earlier) {
      found.compareSets("measure groups", found::groupsOf, group -> group);
    }
    found.compareDerived();
    found.compareKeptRows();
    return List.copyOf(found.changes);
  }

  /** Only the changes to which rows a range has, or to their values. These need a rebuild. */
  public static List<String> ofRows(CubeDefinition before, CubeDefinition after) {
    ContentChanges found = new ContentChanges(before, after);
    found.compareRows();
    return List.copyOf(found.changes);
  }

  private void compareRows() {
    compare("fact table", cube -> cube.model().fact().name() + " " + cube.model().factAlias());
    compare("source of the fact table", cube -> cube.model().fact().sourceType().label());
    for (String alias : after.model().aliases()) {
      if (before.model().aliases().contains(alias)) {
        compare(
            "time zone of " + alias,
            cube ->
                cube.model().table(alias).sourceProperties().getOrDefault(Table.TIME_ZONE, "UTC"));
      }
    }
    compareTopics();
    compareFilters();
    compare("partitioning", cube -> describe(cube.model().partitioning()));
    compareSets("null strings", CubeDefinition::nullStrings, text -> "'" + text + "'");
    Model model = after.model();
    Partitioning partitioning = model.partitioning();
    if (!model.filter().isEmpty()
        || (partitioning != null
            && !partitioning.dateColumns().get(0).alias().equals(model.factAlias()))) {
      for (Join old : before.model().joins()) {
        if (model.join(old.alias()).filter(now -> !now.joinsAs(old)).isPresent()) {
          changes.add("the join to %s, by which rows may be chosen".formatted(old.alias()));
        }
      }
    }
  }

  /** The brokers may move, and a column that the segments never read may come from anywhere. */
  private void compareTopics() {
    Model model = before.model();
    Table now = after.model().fact();
    if (model.fact().sourceType() != SourceType.KAFKA
        || now.sourceType() != SourceType.KAFKA
        || now.sourceProperties().equals(model.fact().sourceProperties())) {
      return;
    }
    compare("topic", cube -> Topic.of(cube.model().fact()).name());
    List<ColumnRef> read = new ArrayList<>(before.sourceColumns());
    model.joins().forEach(join -> read.addAll(join.foreignKey()));
    Filter.ifReadable(model).ifPresent(filter -> read.addAll(filter.columns()));
    Optional.ofNullable(model.partitioning()).ifPresent(time -> read.addAll(time.columns()));
    for (ColumnRef column : new LinkedHashSet<>(read)) {
      if (column.alias().equals(model.factAlias())) {
        compare(
            "the field of " + column,
            cube -> Topic.of(cube.model().fact()).format().meaningOf(column.name()));
      }
    }
  }

  /** Compares meanings, since the same text can refer to other columns or divide other types. */
  private void compareFilters() {
    if (!Filter.meaningOf(before.model()).equals(Filter.meaningOf(after.model()))) {
      if (before.model().filter().equals(after.model().filter())) {
        changes.add("the columns of the filter, or the types that it divides");
      }
      compare("filter", cube -> cube.model().filter().isEmpty() ? "none" : cube.model().filter());
    } else if (before.hasHivesMeaning() != after.hasHivesMeaning()) {
      changes.add("the meaning of the filter, which is a query's and was Hive's");
    }
  }

  private void compareKeys() {
    int earlier = changes.size();
    compareSets("row key", CubeDefinition::rowKeyColumns, this::describe);
    if (changes.size() == earlier) {
      compare(
          "row-key order",
          cube -> cube.rowKeyColumns().stream().map(this::current).toList().toString());
    }
    // Ids of different row keys cannot be compared.
    if (changes.size() == earlier) {
      Set<Long> old = Set.copyOf(before.cuboids().ids());
      Set<Long> now = Set.copyOf(after.cuboids().ids());
      if (!old.equals(now)) {
        changes.add(
            "cuboids: adds %d and removes %d"
                .formatted(Sets.difference(now, old).size(), Sets.difference(old, now).size()));
      }
    }
    for (KeyColumn now : after.rowKey()) {
      before.rowKey().stream()
          .filter(old -> old.column().isNamedAs(now.column()))
          .filter(old -> !old.encoding().equals(now.encoding()))
          .forEach(
              old ->
                  changes.add(
                      "encoding of %s: from %s to %s"
                          .formatted(now.column(), old.encoding(), now.encoding())));
    }
    compare(
        "shard-by", cube -> cube.shardBy() == null ? "none" : current(cube.shardBy()).toString());
  }

  /** Snapshots hold whole tables, so any column that a lookup had can become derived. */
  private void compareDerived() {
    for (DerivedColumn each : after.derived()) {
      if (!before.model().holds(each.column())) {
        changes.add("derived dimensions: adds " + describe(each.column()));
      }
    }
  }

  private void compareKeptRows() {
    if (before.rowColumns().isEmpty() || after.rowColumns().isEmpty()) {
      compare(
          "kept rows",
          cube -> cube.rowColumns().isEmpty() ? "none" : cube.rowColumns().size() + " columns");
      return;
    }
    compareSets("kept rows", CubeDefinition::rowColumns, this::describe);
    compare(
        "order of kept rows",
        cube -> {
          KeptRows kept = cube.keptRows();
          return kept == null || kept.sortedBy().equals(cube.rowKeyColumns())
              ? "the row key's"
              : kept.sortedBy().stream().map(this::current).toList().toString();
        });
  }

  private void compare(String what, Function<CubeDefinition, String> describe) {
    if (!describe.apply(before).equals(describe.apply(after))) {
      changes.add(what + ": from " + describe.apply(before) + " to " + describe.apply(after));
    }
  }

  private <T> void compareSets(
      String what, Function<CubeDefinition, List<T>> part, Function<T, String> describe) {
    Set<String> old = new TreeSet<>(part.apply(before).stream().map(describe).toList());
    Set<String> now = new TreeSet<>(part.apply(after).stream().map(describe).toList());
    Sets.difference(old, now).forEach(item -> changes.add(what + ": removes " + item));
    Sets.difference(now, old).forEach(item -> changes.add(what + ": adds " + item));
  }

  private List<String> groupsOf(CubeDefinition cube) {
    return cube.measureGroups().stream()
        .map(
            group ->
                group.measures().stream()
                    .map(measure -> describe(cube.measures().get(measure)))
                    .sorted()
                    .collect(joining(", ", group.family() + ":" + group.qualifier() + " of ", "")))
        .toList();
  }

  private String describe(Measure measure) {
    if (measure.countsRows()) {
      return "COUNT(*)";
    }
    Stream<String> columns =
        Stream.concat(measure.columns().stream(), measure.groupByColumns().stream())
            .map(this::describe);
    return Stream.concat(Stream.ofNullable(measure.constant()).map(String::valueOf), columns)
            .collect(joining(", ", measure.kind() + "(", ")"))
        + (measure.size() == 0 ? "" : " of size " + measure.size());
  }

  private String describe(Join join) {
    String keys =
        IntStream.range(0, join.primaryKey().size())
            .mapToObj(
                i ->
                    describe(join.primaryKey().get(i)) + " = " + describe(join.foreignKey().get(i)))
            .sorted()
            .collect(joining(" and "));
    return "%s join to %s table %s on %s"
        .formatted(join.type(), join.kind(), join.table().name(), keys);
  }

  private String describe(@Nullable Partitioning partitioning) {
    if (partitioning == null) {
      return "none";
    }
    ColumnRef time = partitioning.timeColumn();
    return partitioning.dateColumns().stream().map(this::describe).collect(joining(", "))
        + " as '"
        + partitioning.dateFormat()
        + "'"
        + (time == null
            ? ""
            : " and " + describe(time) + " as '" + partitioning.timeFormat() + "'");
  }

  /** A computed column under the name that it has now. */
  private ColumnRef current(ColumnRef column) {
    return column.isComputed()
        ? after.flatColumns().stream().filter(column::equals).findFirst().orElse(column)
        : column;
  }

  private String describe(ColumnRef column) {
    if (column.isComputed()) {
      // The same SQL has another meaning once a column that it uses has changed.
      boolean stays =
          after.flatColumns().contains(column) && after.model().currentColumn(column).isPresent();
      ColumnRef named = current(column);
      return "%s%s %s%s"
          .formatted(
              named,
              named.alias().isEmpty() ? "" : " = " + named.computation(),
              named.type(),
              stays ? "" : " as it was");
    }
    return column + " " + after.model().currentColumn(column).orElse(column).type();
  }
}
