package io.kylinmr.build.source;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceBrowser;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.SourceSample;
import io.kylinmr.spi.source.SourceSql;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows each table from its own source. */
public record CatalogBySource(
    Sources sources, SourceType byDefault, SourceCatalog hive, SourceSql hiveSql)
    implements SourceCatalog, SourceSql {
  @Override
  public SourceBrowser browser(@Nullable SourceType source) {
    SourceType chosen = source == null ? byDefault : source;
    return chosen == SourceType.HIVE ? hive.browser(chosen) : sources.browser(chosen);
  }

  @Override
  public List<SourceCatalog.IncompatibleColumn> incompatibleColumns(Table declared)
      throws IOException, InterruptedException {
    return sources.of(declared).incompatibleColumns(declared);
  }

  @Override
  public TextResult firstRows(Table declared, int limit) throws IOException, InterruptedException {
    return declared.isInHive()
        ? hive.firstRows(declared, limit)
        : new Samples(sources).firstRows(declared, limit);
  }

  @Override
  public SourceSample sample(FlatTable table, int wanted) throws IOException, InterruptedException {
    return Sources.isInHive(table.model())
        ? hive.sample(table, wanted)
        : new Samples(sources).take(table, wanted);
  }

  @Override
  public boolean isUnique(FlatTable key) throws IOException, InterruptedException {
    return Sources.isInHive(key.model()) ? hive.isUnique(key) : new Samples(sources).isUnique(key);
  }

  @Override
  public String select(CubeDefinition cube) {
    return (Sources.isInHive(cube.model())
            ? ""
            : "-- For reading only: not all these tables are Hive's.\n")
        + hiveSql.select(cube);
  }

  @Override
  public String select(CubeDefinition cube, List<Extent> extents)
      throws IOException, InterruptedException {
    return Sources.isInHive(cube.model())
        ? hiveSql.select(cube, extents)
        : select(cube) + "\n-- The segment has " + Extent.list(extents) + ".";
  }

  @Override
  public List<TextResult> runScript(String script, int maxRows)
      throws IOException, InterruptedException {
    return hiveSql.runScript(script, maxRows);
  }
}
