package io.kylinmr.hive.files;

import com.google.common.base.Splitter;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.files.parquet.ParquetFile;
import io.kylinmr.source.files.parquet.TableColumn;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcConf;
import org.apache.orc.Reader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses files from which Hive would take wrong rows without a word: those of a partition inside
 * another's folder, ORC files whose columns are not where the table has them, and Parquet files
 * whose decimals it would shift.
 */
public final class FileCheck {
  private static final Logger LOG = LoggerFactory.getLogger(FileCheck.class);

  private final Hive hive;
  private final Configuration conf;
  private final BiPredicate<TableName, String> isRead;

  /** {@code isRead} says of a table and a column whether its values matter. */
  public FileCheck(Hive hive, BiPredicate<TableName, String> isRead) {
    this.hive = hive;
    this.conf = hive.configuration();
    this.isRead = isRead;
  }

  /** Runs {@link Hive#select} once the query's files have passed. */
  public static TextResult select(Hive hive, String query, int maxRows)
      throws IOException, InterruptedException {
    new FileCheck(hive, (table, column) -> true)
        .checkInputsOf(query, Map.of("hive.cbo.enable", "true"));
    return hive.select(query, maxRows);
  }

  /** Checks the files that a statement would read, behind views too. */
  public void checkInputsOf(String statement, Map<String, String> settings)
      throws IOException, InterruptedException {
    Set<String> inputs = hive.inputsOf(statement, settings);
    for (String input : inputs) {
      // A SELECT without FROM reads a table that the metastore does not have.
      if (input.matches("(?!_dummy_database@)\\w+@\\w+")) {
        List<String> name = Splitter.on('@').splitToList(input);
        TableFiles table =
            TableFiles.of(hive, hive.existing(new TableName(name.get(0), name.get(1))));
        check(
            table,
            table.parts().stream()
                .filter(part -> part.name().isEmpty() || inputs.contains(input + "@" + part.name()))
                .toList());
      }
    }
  }

  /** Checks all the files of a table that is no view. */
  public void check(HiveTable described) throws IOException, InterruptedException {
    TableFiles table = TableFiles.of(hive, described);
    check(table, table.parts());
  }

  private void check(TableFiles table, List<TableFiles.Part> parts)
      throws IOException, InterruptedException {
    if (!table.hasOwnFiles()) {
      return;
    }
    try {
      table.list(parts);
      table.checkNoPartitionIsInAnother();
      boolean positional = OrcConf.FORCE_POSITIONAL_EVOLUTION.getBoolean(conf);
      TableName name = table.described().name();
      List<TableColumn> decimals =
          table.parquetColumns(
              column -> column.type().startsWith("decimal") && isRead.test(name, column.name()));
      Parallel.map(
          table.files(parts),
          each -> {
            FileFormat format = table.format(each.part());
            if (format == FileFormat.ORC && positional) {
              checkColumnOrder(table, each.file());
            } else if (format == FileFormat.PARQUET && !decimals.isEmpty()) {
              checkScales(table, each.file(), decimals);
            }
            return each;
          });
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      // HiveServer2 may read files that we may not. If Hive cannot either, it says so.
      LOG.warn("Cannot check the files of {}: {}", table.described().name(), e.toString());
    }
  }

  private static void checkScales(TableFiles table, DataFile file, List<TableColumn> decimals)
      throws IOException {
    try (ParquetFile parquet = table.openParquet(file)) {
      for (TableColumn column : decimals) {
        Optional<Integer> scale = parquet.scaleThatHiveIgnores(column);
        if (scale.isPresent()) {
          throw new InvalidInputException(
              "The Parquet file %s keeps %s as integers with %d digits after the point, but its table %s has %s. Hive would move the point, and so give other numbers. Write the file again with the table's type, or give the column the file's scale."
                  .formatted(
                      file.status().getPath(),
                      column.name(),
                      scale.get(),
                      table.described().name(),
                      column.type()));
        }
      }
    }
  }

  /** A name that only the file or only the table has is that of a renamed column, and passes. */
  private void checkColumnOrder(TableFiles files, DataFile file) throws IOException {
    HiveTable table = files.described();
    List<String> declared = table.storedColumns().stream().map(HiveTable.Field::name).toList();
    List<String> stored;
    try (Reader orc = files.openOrc(file)) {
      stored =
          orc.getSchema().getFieldNames().stream()
              .map(name -> name.toUpperCase(Locale.ROOT))
              .toList();
    }
    for (int i = 0; i < declared.size(); i++) {
      String wanted = declared.get(i);
      String found = i < stored.size() ? stored.get(i) : "";
      if (!wanted.equals(found)
          && (stored.contains(wanted) || declared.contains(found))
          && isRead.test(table.name(), wanted)) {
        throw new InvalidInputException(
            "The ORC file %s has the columns (%s), but its table %s has (%s). Hive goes by position, so %s would get wrong values. Write the file again in the table's order, or put the table's columns in the file's."
                .formatted(
                    file.status().getPath(),
                    String.join(", ", stored),
                    table.name(),
                    String.join(", ", declared),
                    wanted));
      }
    }
  }
}
