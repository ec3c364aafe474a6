package io.kylinmr.service.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.kylinmr.catalog.Audience;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.query.TableOutline.ForeignKey;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Adds comments and keys to visible tables, and leaves out those that name anything hidden. */
final class Outlines {
  private static final int KEPT = 100;

  private record Key(List<DefinitionFile> files, Audience audience, List<Table> tables) {}

  private final Catalog catalog;
  private final Cache<Key, List<TableOutline>> known =
      CacheBuilder.newBuilder().maximumSize(KEPT).expireAfterAccess(Duration.ofMinutes(10)).build();

  Outlines(Catalog catalog) {
    this.catalog = catalog;
  }

  List<TableOutline> of(String project, Audience audience, List<Table> visible) throws IOException {
    Key key = new Key(catalog.export(project), audience, visible);
    List<TableOutline> outlines = known.getIfPresent(key);
    if (outlines == null) {
      outlines = outline(project, key);
      known.put(key, outlines);
    }
    return outlines;
  }

  private List<TableOutline> outline(String project, Key key) throws IOException {
    Map<TableName, Table> tables = Maps.uniqueIndex(key.tables(), Table::name);
    SetMultimap<TableName, List<String>> keys = LinkedHashMultimap.create();
    SetMultimap<TableName, ForeignKey> foreignKeys = LinkedHashMultimap.create();
    for (Model model : Lists.transform(catalog.cubes(project), cube -> cube.definition().model())) {
      for (Join join : model.joins()) {
        Table lookup = tables.get(join.table().name());
        if (join.kind() != Join.Kind.LOOKUP || lookup == null || !has(lookup, join.primaryKey())) {
          continue;
        }
        // In the table's order, so that models which list one key differently agree on it.
        List<String> order = Lists.transform(lookup.columns(), Column::name);
        List<Integer> pairs =
            IntStream.range(0, join.primaryKey().size())
                .boxed()
                .sorted(Comparator.comparing(i -> order.indexOf(join.primaryKey().get(i).name())))
                .toList();
        List<String> own = pairs.stream().map(i -> join.primaryKey().get(i).name()).toList();
        keys.put(lookup.name(), own);
        Table parent = tables.get(model.table(join.foreignKey().get(0).alias()).name());
        if (parent != null && has(parent, join.foreignKey())) {
          List<String> columns = pairs.stream().map(i -> join.foreignKey().get(i).name()).toList();
          foreignKeys.put(parent.name(), new ForeignKey(columns, lookup.name(), own));
        }
      }
    }
    Redactor redactor = catalog.redactor(project, key.audience());
    List<TableOutline> outlines = new ArrayList<>();
    for (Table table : key.tables()) {
      String text = catalog.text(project, DefinitionKind.TABLE, table.name().toString());
      outlines.add(
          new TableOutline(
              table,
              commentsOf(table, JsonText.tree(text), redactor),
              List.copyOf(keys.get(table.name())),
              List.copyOf(foreignKeys.get(table.name()))));
    }
    return List.copyOf(outlines);
  }

  private static boolean has(Table table, List<ColumnRef> columns) {
    return columns.stream().allMatch(column -> table.column(column.name()).isPresent());
  }

  private static Map<String, String> commentsOf(
      Table table, JsonNode definition, Redactor redactor) {
    Map<String, String> comments = new LinkedHashMap<>();
    comments.put("", definition.path("description").asText(""));
    for (JsonNode column : definition.path("columns")) {
      table
          .column(column.path("name").asText())
          .ifPresent(visible -> comments.put(visible.name(), column.path("comment").asText("")));
    }
    // A comment may spell a name like any other word, and a column that it names is its table's.
    String name = table.name().name();
    comments
        .values()
        .removeIf(text -> text.isBlank() || redactor.isRevealedBySql(name + " " + text));
    return Collections.unmodifiableMap(comments);
  }
}
