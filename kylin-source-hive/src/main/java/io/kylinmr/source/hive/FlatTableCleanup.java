package io.kylinmr.source.hive;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.CleanupTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * The Hive tables that builds have made for themselves, known by their tags and not their names.
 */
public record FlatTableCleanup(Hive hive, String installationId, Settings settings)
    implements CleanupTarget {

  @Override
  public Kind kind() {
    return Kind.FLAT_TABLE;
  }

  @Override
  public List<Item> list() throws IOException, InterruptedException {
    List<Item> items = new ArrayList<>();
    for (TableName name : hive.tables(settings.get(HiveSettings.FLAT_TABLE_DATABASE))) {
      if (name.name().startsWith(WorkTables.PREFIX)) {
        hive.describe(name)
            .flatMap(table -> WorkTables.ownerOf(table, installationId))
            .ifPresent(owner -> items.add(new Item(owner, name.toString())));
      }
    }
    return items;
  }

  @Override
  public long bytesOf(Item item) throws IOException, InterruptedException {
    Optional<HiveTable> table = hive.describe(TableName.parse(item.name()));
    return table.isEmpty()
        ? 0
        : new HadoopFolder(hive.configuration(), new Path(table.get().location())).bytes();
  }

  @Override
  public void delete(Item item) throws IOException, InterruptedException {
    hive.drop(TableName.parse(item.name()));
  }
}
