package io.kylinmr.source.hive;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.hive.files.ViewSources;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.hive.sample.RowSampler;
import io.kylinmr.source.hive.sample.UniqueKeys;
import io.kylinmr.source.hive.sql.FlatSelect;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceBrowser;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.SourceSample;
import io.kylinmr.spi.source.SourceSql;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Hive's tables and SQL, for the people who design cubes. */
public record HiveCatalog(Hive hive, FilterWriter filters)
    implements SourceCatalog, SourceBrowser, SourceSql {
  @Override
  public SourceBrowser browser(@Nullable SourceType source) {
    return this;
  }

  @Override
  public List<String> databases() throws IOException, InterruptedException {
    return hive.databases();
  }

  @Override
  public List<TableName> tables(String database) throws IOException, InterruptedException {
    return hive.tablesOfExisting(database);
  }

  @Override
  public SourceBrowser.Description describe(TableName name, @Nullable Table earlier)
      throws IOException, InterruptedException {
    return new SourceBrowser.Description(
        hive.existing(name).definition(), comments(name), List.of());
  }

  @Override
  public boolean isViewOf(TableName view, TableName table)
      throws IOException, InterruptedException {
    if (hive.table(view).filter(found -> found.isView()).isEmpty()) {
      return false;
    }
    TableFiles files = TableFiles.of(hive, hive.existing(view));
    List<ViewSources.Source> sources;
    try {
      sources = files.viewSources();
    } catch (IOException unclear) {
      // Its text does not rule out any table.
      return true;
    }
    for (ViewSources.Source source : sources) {
      if (source.table().equals(table) || isViewOf(source.table(), table)) {
        return true;
      }
    }
    return false;
  }

  private Map<String, String> comments(TableName name) throws IOException, InterruptedException {
    Map<String, String> comments = new HashMap<>();
    hive.table(name)
        .ifPresent(
            table -> {
              comments.put("", table.getProperty("comment"));
              table
                  .getAllCols()
                  .forEach(
                      it -> comments.put(it.getName().toUpperCase(Locale.ROOT), it.getComment()));
            });
    // The second is what Hive says of each column that a SerDe has named.
    comments
        .values()
        .removeIf(text -> Strings.isNullOrEmpty(text) || text.equals("from deserializer"));
    return comments;
  }

  @Override
  public List<IncompatibleColumn> incompatibleColumns(Table declared)
      throws IOException, InterruptedException {
    HiveTable real = hive.describe(declared.name()).orElse(null);
    List<IncompatibleColumn> incompatibleColumns = new ArrayList<>();
    for (Column column : declared.columns()) {
      if (real != null && !SourceTables.fits(column, real)) {
        Optional<String> type = real.column(column.name()).map(HiveTable.Field::type);
        incompatibleColumns.add(
            new IncompatibleColumn(
                column, type.orElse(null), type.flatMap(HiveTypes::fromHive).isPresent()));
      }
    }
    return incompatibleColumns;
  }

  @Override
  public TextResult firstRows(Table declared, int limit) throws IOException, InterruptedException {
    return hive.select(
        "SELECT %s FROM %s LIMIT %s"
            .formatted(
                declared.columns().stream()
                    .map(Column::name)
                    .map(HiveSql::identifier)
                    .collect(joining(", ")),
                HiveSql.table(declared.name()),
                limit + 1),
        limit);
  }

  @Override
  public SourceSample sample(FlatTable table, int wanted) throws IOException, InterruptedException {
    return RowSampler.sample(hive, table, wanted, filters);
  }

  @Override
  public boolean isUnique(FlatTable key) throws IOException, InterruptedException {
    return UniqueKeys.isUnique(hive, key);
  }

  @Override
  public String select(CubeDefinition cube) {
    return FlatSelect.of(cube, filters);
  }

  @Override
  public String select(CubeDefinition cube, List<Extent> extents)
      throws IOException, InterruptedException {
    return FlatSelect.of(hive, cube, extents, filters);
  }

  @Override
  public List<TextResult> runScript(String script, int maxRows)
      throws IOException, InterruptedException {
    return hive.runScript(script, maxRows);
  }
}
