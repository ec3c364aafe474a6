package io.kylinmr.source.files.parquet;

import java.time.ZoneId;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;

/**
 * The settings by which Hive reads a Parquet table. Tasks do not have Hive's configuration.
 *
 * @param byPosition whether columns are found by position, and not by name
 * @param zone that of Hive's JVM, in which it shows the instants of files that name no zone
 * @param skipConversion whether INT96 is taken as it is, unless parquet-mr wrote it
 * @param legacyConversion whether INT96 goes through Java's old calendar, unless the file says
 * @param prolepticDates whether old dates are Gregorian, unless the file says
 */
public record ParquetRules(
    boolean byPosition,
    String zone,
    boolean skipConversion,
    boolean legacyConversion,
    boolean prolepticDates) {
  private static final String BY_POSITION = "parquet.column.index.access";

  /** {@code properties} are those of the table and its SerDe. */
  public static ParquetRules of(Configuration conf, Map<String, String> properties, ZoneId zone) {
    return new ParquetRules(
        Boolean.parseBoolean(conf.get(BY_POSITION, properties.get(BY_POSITION))),
        zone.getId(),
        HiveConf.getBoolVar(conf, ConfVars.HIVE_PARQUET_TIMESTAMP_SKIP_CONVERSION),
        HiveConf.getBoolVar(conf, ConfVars.HIVE_PARQUET_TIMESTAMP_LEGACY_CONVERSION_ENABLED),
        HiveConf.getBoolVar(conf, ConfVars.HIVE_PARQUET_DATE_PROLEPTIC_GREGORIAN_DEFAULT));
  }
}
