package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.site.MissingCodecs;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.FileFormat;
import io.kylinmr.hive.files.MinMax;
import io.kylinmr.hive.files.Parallel;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.FilePiece;
import io.kylinmr.source.files.FileScan;
import io.kylinmr.source.files.RangeFilter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.serde2.lazy.LazyUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;
import org.jspecify.annotations.Nullable;

/** A table whose files we can read as Hive would: plain text, ORC or Parquet. */
public final class DirectTable {
  /** Properties and settings that change what a file's bytes mean. */
  private static final Pattern SPECIAL =
      Pattern.compile(
          "serialization\\.(?!format$|null\\.format$).*|escape\\.delim|timestamp\\..*|skip\\..*"
              + "|textinputformat\\..*|hive\\.(lazysimple|serialization|parquet)\\..*");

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
  private final Supplier<CompressionCodecFactory> codecs;
  private final List<HiveTable.Field> stored;
  private final List<HiveTable.Field> partitions;
  private final FileScan.@Nullable TextFormat text;

  /** Whether Hive reads each file with the table's columns, whichever its partition has. */
  private final boolean ignoresPartitionsColumns;

  DirectTable(Hive hive, HiveTable described)
      throws IOException, InterruptedException, NeedsHiveException {
    this.described = described;
    unless(!described.view(), "%s is a view", described.name());
    conf = hive.configuration();
    codecs = Suppliers.memoize(() -> new CompressionCodecFactory(conf));
    files = TableFiles.of(hive, described);
    stored = described.storedColumns();
    partitions = described.partitionColumns();
    Map<String, String> properties = files.properties();
    for (String key : properties.keySet()) {
      unless(!SPECIAL.matcher(key).matches(), "%s has the property %s", described.name(), key);
    }
    unless(
        files.hasOwnFiles()
            && files.format() != FileFormat.OTHER
            && !files.storage().isStoredAsSubDirectories(),
        "%s is not in plain text, ORC or Parquet files",
        described.name());
    text = files.format() == FileFormat.TEXT ? textFormat(properties) : null;
    ignoresPartitionsColumns =
        files.format() == FileFormat.ORC && conf.getBoolean("hive.exec.schema.evolution", true);
  }

  private FileScan.TextFormat textFormat(Map<String, String> properties) throws NeedsHiveException {
    unless(
        conf.get("textinputformat.record.delimiter") == null
            && !conf.getBoolean("hive.lazysimple.extended_boolean_literal", false),
        "Hive is set to read text in a way of its own");
    return new FileScan.TextFormat(
        LazyUtils.getByte(
            properties.getOrDefault("field.delim", properties.get("serialization.format")),
            (byte) 1),
        properties.getOrDefault("serialization.null.format", "\\N"));
  }

  HiveTable described() {
    return described;
  }

  /** The columns must have been checked against the table. */
  FileScan scan(
      List<Column> columns, Function<String, List<String>> nullStrings, @Nullable RangeFilter range)
      throws IOException, NeedsHiveException {
    List<FileScan.Field> fields = new ArrayList<>();
    for (Column column : columns) {
      HiveTable.Field real = described.column(column.name()).orElseThrow();
      unless(
          isUnconverted(column.type(), real),
          "column %s of %s is %s in Hive",
          column.name(),
          described.name(),
          real.type());
      List<String> nulls = new ArrayList<>(nullStrings.apply(column.name()));
      if (real.partition() && column.type().isText()) {
        nulls.add(TableFiles.nullPartitionAs(real));
      }
      fields.add(
          new FileScan.Field(
              column.name(),
              column.type(),
              real.type(),
              real.partition(),
              (real.partition() ? partitions : stored).indexOf(real),
              nulls));
    }
    return new FileScan(
        text, files.format() == FileFormat.PARQUET ? files.parquetRules() : null, fields, range);
  }

  private boolean isUnconverted(DataType declared, HiveTable.Field field) {
    DataType real = HiveTypes.fromHive(field.type()).orElseThrow();
    if (field.partition() && real.kind() == DataType.Kind.BINARY) {
      return false;
    }
    return (declared.isText() && real.isText())
        || (declared.isInteger() && real.isInteger())
        || (declared.equals(real) && (text == null || real.kind() != DataType.Kind.BINARY));
  }

  /** What {@code mayHaveRows} keeps, by the partitions and by what footers say of some columns. */
  Reading files(FileScan scan, Predicate<Map<String, MinMax>> mayHaveRows, Set<String> inFooters)
      throws IOException, InterruptedException, NeedsHiveException {
    List<TableFiles.Part> parts =
        files.parts().stream().filter(part -> mayHaveRows.test(part.values())).toList();
    files.list(parts);
    files.checkNoPartitionIsInAnother();
    for (TableFiles.Part part : parts) {
      check(part, scan);
    }
    List<FilePiece> pieces = new ArrayList<>();
    if (text != null) {
      for (TableFiles.PartFile file : files.files(parts)) {
        pieces.add(pieceOf(file, !isGzipped(file.file().status())));
      }
      return new Reading(scan, pieces, estimateLines(pieces));
    }
    ColumnarFiles footers = new ColumnarFiles(files, scan, mayHaveRows, inFooters);
    long rows = 0;
    for (ColumnarFiles.Contents file :
        Parallel.map(files.files(parts), file -> footers.read(file, pieceOf(file, false)))) {
      unless(file.obstacle().isEmpty(), "%s", file.obstacle());
      pieces.addAll(file.pieces());
      rows += file.rows();
    }
    return new Reading(scan, pieces, rows);
  }

  /** A partition keeps the format and the columns that its table had when it was added. */
  private void check(TableFiles.Part part, FileScan scan) throws NeedsHiveException {
    StorageDescriptor own = files.storage(part);
    unless(
        files.format(part) == files.format()
            && (text == null
                || own.getSerdeInfo()
                    .getParameters()
                    .equals(files.storage().getSerdeInfo().getParameters())),
        "%s has a format of its own",
        part.name());
    for (FileScan.Field field : scan.fields()) {
      if (field.partition()) {
        // Hive reads the name of a NULL partition as true.
        unless(
            !field.hiveType().equals("boolean")
                || !requireNonNull(part.values().get(field.name())).nulls(),
            "the partition %s has a NULL",
            part.name());
      } else {
        unless(
            ignoresPartitionsColumns
                || field.position() >= own.getColsSize()
                || files.declares(part, field.position()),
            "the partition %s has another column %s than its table",
            part.name(),
            field.name());
      }
    }
  }

  private FilePiece pieceOf(TableFiles.PartFile file, boolean divisible) {
    List<String> values = new ArrayList<>();
    for (HiveTable.Field column : partitions) {
      List<String> ends = requireNonNull(file.part().values().get(column.name())).ends();
      values.add(ends.isEmpty() ? TableFiles.NULL_PARTITION : ends.get(0));
    }
    int columns = files.storage(file.part()).getColsSize();
    boolean all = ignoresPartitionsColumns || columns >= stored.size();
    return FilePiece.of(file.file().status(), divisible, values, all ? null : columns);
  }

  private boolean isGzipped(FileStatus file) throws IOException, NeedsHiveException {
    // HiveServer2 may have the codec. Our own Hive refuses the file by name.
    unless(
        MissingCodecs.neededBy(file.getPath(), conf).isEmpty(), "%s is compressed", file.getPath());

    CompressionCodec codec = codecs.get().getCodec(file.getPath());
    unless(codec == null || codec instanceof GzipCodec, "%s is compressed", file.getPath());
    return codec != null;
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
