package io.kylinmr.bench.pinot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.kylinmr.bench.StarTable;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.RecordReader;
import org.apache.pinot.spi.data.readers.RecordReaderConfig;
import org.jspecify.annotations.Nullable;

/** The line orders with their lookups' columns, and with the two expressions that are summed. */
@SuppressWarnings("serial")
final class JoinedRows implements RecordReader {
  static final String TABLE = "lineorder";

  /** In the order of their keys in a line order. */
  private static final List<StarTable> LOOKUPS =
      List.of(StarTable.DATES, StarTable.CUSTOMER, StarTable.SUPPLIER, StarTable.PART);

  /** A lookup's columns but its key, and each key's values of them. */
  private record Lookup(List<String> columns, DataType type, Map<String, Object[]> rows) {}

  private final List<Lookup> lookups = new ArrayList<>();
  private final Path facts;
  private BufferedReader lines;
  private @Nullable String next;

  JoinedRows(Path tables) throws IOException {
    for (StarTable table : LOOKUPS) {
      lookups.add(read(table, tables));
    }
    facts = StarTable.LINEORDER.file(tables);
    lines = Files.newBufferedReader(facts);
    next = lines.readLine();
  }

  private static Lookup read(StarTable table, Path tables) throws IOException {
    DataType type = table == StarTable.DATES ? DataType.INT : DataType.STRING;
    try (Stream<String> lines = Files.lines(table.file(tables))) {
      return new Lookup(
          Stream.of(table.columns().split(", "))
              .skip(1)
              .map(one -> one.substring(0, one.indexOf(' ')))
              .toList(),
          type,
          lines
              .map(line -> line.split("\\|"))
              .collect(
                  toMap(
                      row -> row[0],
                      row ->
                          Stream.of(row)
                              .skip(1)
                              .map(String::intern)
                              .map(type::convert)
                              .toArray())));
    }
  }

  Schema schema() {
    Schema.SchemaBuilder schema = new Schema.SchemaBuilder().setSchemaName(TABLE);
    for (Lookup lookup : lookups) {
      lookup.columns().forEach(column -> schema.addSingleValueDimension(column, lookup.type()));
    }
    return schema
        .addSingleValueDimension("lo_quantity", DataType.INT)
        .addSingleValueDimension("lo_discount", DataType.INT)
        .addMetric("lo_discounted", DataType.LONG)
        .addMetric("lo_revenue", DataType.LONG)
        .addMetric("lo_profit", DataType.LONG)
        .build();
  }

  @Override
  public void init(File file, Set<String> fields, RecordReaderConfig config) {
    throw new UnsupportedOperationException("It is open from the start.");
  }

  @Override
  public boolean hasNext() {
    return next != null;
  }

  @Override
  public GenericRow next(GenericRow row) throws IOException {
    String[] fact = requireNonNull(next).split("\\|", -1);
    next = lines.readLine();
    for (int key = 0; key < lookups.size(); key++) {
      List<String> columns = lookups.get(key).columns();
      Object[] values = requireNonNull(lookups.get(key).rows().get(fact[key]));
      for (int i = 0; i < values.length; i++) {
        row.putValue(columns.get(i), values[i]);
      }
    }
    int discount = Integer.parseInt(fact[5]);
    long revenue = Long.parseLong(fact[7]);
    row.putValue("lo_quantity", Integer.valueOf(fact[4]));
    row.putValue("lo_discount", discount);
    row.putValue("lo_discounted", Long.parseLong(fact[6]) * discount);
    row.putValue("lo_revenue", revenue);
    row.putValue("lo_profit", revenue - Long.parseLong(fact[8]));
    return row;
  }

  @Override
  public void rewind() throws IOException {
    lines.close();
    lines = Files.newBufferedReader(facts);
    next = lines.readLine();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
