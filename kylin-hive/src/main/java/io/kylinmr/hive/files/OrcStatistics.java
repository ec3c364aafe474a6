package io.kylinmr.hive.files;

import io.kylinmr.hive.HiveTable;
import io.kylinmr.source.files.OrcFolder;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.DateColumnStatistics;
import org.apache.orc.DecimalColumnStatistics;
import org.apache.orc.IntegerColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.TimestampColumnStatistics;
import org.apache.orc.TypeDescription;

/** Reads columns' bounds from an ORC file's footer. */
final class OrcStatistics {
  private OrcStatistics() {}

  /**
   * By column name, without those of which the footer says nothing that can be trusted.
   *
   * @param columns all that the table's files hold, in order
   */
  static Map<String, MinMax> read(
      FileStatus file, List<HiveTable.Field> columns, Configuration conf) throws IOException {
    try (Reader orc =
        OrcFile.createReader(file.getPath(), OrcFolder.options(conf).maxLength(file.getLen()))) {
      TypeDescription schema = orc.getSchema();
      ColumnStatistics[] statistics = orc.getStatistics();
      // Earlier writers got the bounds of text and timestamps wrong.
      if (schema.getCategory() != TypeDescription.Category.STRUCT
          || statistics.length <= schema.getMaximumId()
          || !orc.getWriterVersion().includes(OrcFile.WriterVersion.ORC_135)) {
        return Map.of();
      }
      Map<String, MinMax> found = new HashMap<>();
      for (int i = 0; i < Math.min(columns.size(), schema.getChildren().size()); i++) {
        HiveTable.Field column = columns.get(i);
        TypeDescription stored = schema.getChildren().get(i);
        if (OrcFolder.hasColumnAt(schema, i, column.name())
            && keepsOrder(stored.toString(), column.type())) {
          bounds(statistics[stored.getId()]).ifPresent(own -> found.put(column.name(), own));
        }
      }
      return found;
    }
  }

  /** Hive converts a column whose type has been changed, which may reorder or cut its values. */
  private static boolean keepsOrder(String stored, String declared) {
    return stored.equals(declared) || (stored.endsWith("int") && declared.equals("bigint"));
  }

  private static Optional<MinMax> bounds(ColumnStatistics statistics) {
    if (statistics.getNumberOfValues() == 0) {
      return Optional.of(MinMax.ONLY_NULLS);
    }
    List<String> ends = ends(statistics).filter(Objects::nonNull).map(String::valueOf).toList();
    return Optional.of(new MinMax(ends, statistics.hasNull())).filter(both -> ends.size() == 2);
  }

  /** Null stands for a text that was too long to keep. */
  private static Stream<?> ends(ColumnStatistics statistics) {
    if (statistics instanceof IntegerColumnStatistics numbers) {
      return Stream.of(numbers.getMinimum(), numbers.getMaximum());
    }
    if (statistics instanceof DecimalColumnStatistics numbers) {
      return Stream.of(numbers.getMinimum(), numbers.getMaximum());
    }
    if (statistics instanceof StringColumnStatistics texts) {
      return Stream.of(texts.getMinimum(), texts.getMaximum());
    }
    if (statistics instanceof DateColumnStatistics dates) {
      return Stream.of(dates.getMinimumDayOfEpoch(), dates.getMaximumDayOfEpoch())
          .map(LocalDate::ofEpochDay);
    }
    if (statistics instanceof TimestampColumnStatistics times && times.getMinimumUTC() != null) {
      long last = times.getMaximumUTC().getTime();
      // ORC reads a fraction of the last second of 1969 back a second late.
      return Stream.of(times.getMinimumUTC().getTime(), last < 0 && last > -1000 ? 999L : last)
          .map(millis -> LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC));
    }
    return Stream.empty();
  }
}
