package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static java.util.Objects.requireNonNull;

import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.site.MissingCodecs;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.hive.files.MinMax;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.FilePiece;
import io.kylinmr.source.files.FileScan;
import io.kylinmr.source.files.OrcFolder;
import io.kylinmr.source.files.RangeFilter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.ql.io.orc.OrcSerde;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.hive.serde2.lazy.LazyUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;
import org.apache.orc.FileFormatException;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** A table whose files we can read as Hive would: plain text or ORC, with nothing to convert. */
public final class DirectTable {
  /** Properties and settings that change what a file's bytes mean. */
  private static final Pattern SPECIAL =
      Pattern.compile(
          "serialization\\.(?!format$|null\\.format$).*|escape\\.delim|timestamp\\..*|skip\\..*"
              + "|textinputformat\\..*|hive\\.(lazysimple|serialization)\\..*");

  private static final int SAMPLED_LINES = 1000;
  private static final int USUAL_GZIP_RATIO = 4;

  /**
   * How to read a table, which of its files, and about how many rows they have before any range.
   */
  public record Reading(FileScan scan, List<FilePiece> pieces, long rows) {
    public long bytes() {
      return pieces.stream().mapToLong(FilePiece::length).sum();
    }
  }

  private final HiveTable described;
  private final TableFiles files;
  private final Configuration conf;
  private final CompressionCodecFactory codecs;
  private final List<HiveTable.Field> stored;
  private final List<HiveTable.Field> partitions;
  private final FileScan.@Nullable TextFormat text;

  DirectTable(Hive hive, HiveTable described)
      throws IOException, InterruptedException, NeedsHiveException {
    this.described = described;
    unless(!described.view(), "%s is a view", described.name());
    conf = hive.configuration();
    codecs = new CompressionCodecFactory(conf);
    files = new TableFiles(hive, conf, described);
    stored = described.storedColumns();
    partitions = described.partitionColumns();
    StorageDescriptor storage = files.storage();
    Properties properties = new Properties();
    properties.putAll(storage.getSerdeInfo().getParameters());
    properties.putAll(described.properties());
    for (String key : properties.stringPropertyNames()) {
      unless(!SPECIAL.matcher(key).matches(), "%s has the property %s", described.name(), key);
    }
    unless(
        files.hasOwnFiles()
            && !Boolean.parseBoolean(properties.getProperty("transactional"))
            && !storage.isStoredAsSubDirectories()
            && (is(storage, "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat", OrcSerde.class)
                || is(storage, "org.apache.hadoop.mapred.TextInputFormat", LazySimpleSerDe.class)),
        "%s is not in plain text or ORC files",
        described.name());
    text = storage.getInputFormat().endsWith("TextInputFormat") ? textFormat(properties) : null;
  }

  private static boolean is(StorageDescriptor storage, String inputFormat, Class<?> serde) {
    return inputFormat.equals(storage.getInputFormat())
        && serde.getName().equals(storage.getSerdeInfo().getSerializationLib());
  }

  private FileScan.TextFormat textFormat(Properties properties) throws NeedsHiveException {
    unless(
        conf.get("textinputformat.record.delimiter") == null
            && !conf.getBoolean("hive.lazysimple.extended_boolean_literal", false),
        "Hive is set to read text in a way of its own");
    return new FileScan.TextFormat(
        LazyUtils.getByte(
            properties.getProperty("field.delim", properties.getProperty("serialization.format")),
            (byte) 1),
        properties.getProperty("serialization.null.format", "\\N"));
  }

  HiveTable described() {
    return described;
  }

  /** The columns must have been checked against the table. */
  FileScan scan(
      List<Column> columns, Function<String, List<String>> nullStrings, @Nullable RangeFilter range)
      throws NeedsHiveException {
    List<FileScan.Field> fields = new ArrayList<>();
    for (Column column : columns) {
      HiveTable.Field real = described.column(column.name()).orElseThrow();
      unless(
          isUnconverted(column.type(), real),
          "column %s of %s is %s in Hive",
          column.name(),
          described.name(),
          real.type());
      fields.add(
          new FileScan.Field(
              column.name(),
              column.type(),
              real.type(),
              real.partition(),
              (real.partition() ? partitions : stored).indexOf(real),
              nullStrings.apply(column.name())));
    }
    return new FileScan(text, fields, range);
  }

  private boolean isUnconverted(DataType declared, HiveTable.Field field) {
    DataType real = HiveTypes.fromHive(field.type()).orElseThrow();
    if (field.partition() && !field.type().matches("string|int|bigint|date")) {
      return false;
    }
    return (declared.isText() && real.isText())
        || (declared.isInteger() && real.isInteger())
        || (declared.equals(real) && (text == null || real.kind() != DataType.Kind.BINARY));
  }

  /** Every file. */
  Reading files(FileScan scan) throws IOException, InterruptedException, NeedsHiveException {
    return files(scan, bounds -> true, false);
  }

  /** The files that {@code mayHaveRows} keeps, by their partitions and, if asked, their footers. */
  Reading files(FileScan scan, Predicate<Map<String, MinMax>> mayHaveRows, boolean byFooters)
      throws IOException, InterruptedException, NeedsHiveException {
    List<TableFiles.Part> parts =
        files.parts().stream().filter(part -> mayHaveRows.test(part.values())).toList();
    files.list(parts);
    files.checkNoPartitionIsInAnother();
    List<FilePiece> pieces = new ArrayList<>();
    long rows = 0;
    for (TableFiles.Part part : parts) {
      unless(files.isStoredLikeTheTable(part), "%s has a format of its own", part.name());
      List<String> values = partitionValues(part, scan);
      for (DataFile file : files.files(part)) {
        if (text != null) {
          pieces.add(FilePiece.of(file.status(), !isGzipped(file.status()), values));
        } else if (!byFooters || mayHaveRows.test(files.bounds(part, file))) {
          rows += addStripes(FilePiece.of(file.status(), false, values), scan, pieces);
        }
      }
    }
    return new Reading(scan, pieces, text == null ? rows : estimateLines(pieces));
  }

  private List<String> partitionValues(TableFiles.Part part, FileScan scan)
      throws NeedsHiveException {
    List<String> values = new ArrayList<>();
    for (HiveTable.Field column : partitions) {
      List<String> ends = requireNonNull(part.values().get(column.name())).ends();
      unless(!ends.isEmpty(), "the partition %s has a NULL", part.name());
      values.add(ends.get(0));
    }
    for (FileScan.Field field : scan.fields()) {
      unless(
          !field.partition()
              || FileScan.parse(field.type(), values.get(field.position()))
                  .filter(
                      value ->
                          !field.hiveType().equals("int")
                              || Math.abs((Long) value) <= Integer.MAX_VALUE)
                  .isPresent(),
          "the partition %s is spelled unusually",
          part.name());
    }
    return values;
  }

  private boolean isGzipped(FileStatus file) throws IOException, NeedsHiveException {
    // HiveServer2 may have the codec. Our own Hive refuses the file by name.
    unless(
        MissingCodecs.neededBy(file.getPath(), conf).isEmpty(), "%s is compressed", file.getPath());

    CompressionCodec codec = codecs.getCodec(file.getPath());
    unless(codec == null || codec instanceof GzipCodec, "%s is compressed", file.getPath());
    return codec != null;
  }

  private long addStripes(FilePiece file, FileScan scan, List<FilePiece> pieces)
      throws IOException, NeedsHiveException {
    try (Reader orc = OrcFolder.open(new Path(file.path()), conf)) {
      TypeDescription schema = orc.getSchema();
      unless(
          schema.getCategory() == TypeDescription.Category.STRUCT
              && scan.fields().stream().allMatch(field -> field.partition() || has(schema, field)),
          "%s has other columns than its table",
          file.path());
      pieces.addAll(file.stripes(orc));
      return orc.getNumberOfRows();
    } catch (FileFormatException e) {
      throw new NeedsHiveException(file.path() + " is not a whole ORC file");
    }
  }

  private static boolean has(TypeDescription schema, FileScan.Field field) {
    return OrcFolder.hasColumnAt(schema, field.position(), field.name())
        && schema.getChildren().get(field.position()).toString().equals(field.hiveType());
  }

  /** From the first lines of the largest file. */
  private long estimateLines(List<FilePiece> pieces) throws IOException {
    if (pieces.isEmpty()) {
      return 0;
    }
    FilePiece largest = Collections.max(pieces, Comparator.comparingLong(FilePiece::length));
    long lines = 1;
    long bytes = 1;
    try (LineRecordReader reader = new LineRecordReader()) {
      reader.initialize(largest.split(), new HadoopTask(conf).attempt());
      for (; lines < SAMPLED_LINES && reader.nextKeyValue(); lines++) {
        bytes += reader.getCurrentValue().getLength() + 1;
      }
    }
    long all =
        pieces.stream()
            .mapToLong(piece -> piece.length() * (piece.divisible() ? 1 : USUAL_GZIP_RATIO))
            .sum();
    return Math.max(1, all * lines / bytes);
  }
}
