package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.HashMultiset;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.server.Kylin;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** Times the query for one key's rows, among many kept rows that follow from their numbers. */
public final class KeyRows {
  private static final String NAME = "sales";
  private static final int DAYS = 30;
  private static final int ROWS_PER_CUSTOMER = 60;
  private static final int QUERIES = 101;
  private static final Table SALES =
      ManySegments.table(
          "SALES",
          "SOLD date",
          "CUSTOMER int",
          "TICKET bigint",
          "PRODUCT int",
          "CITY string",
          "QUANTITY int",
          "CENTS int");

  /** The rows are sorted by the first. The second is in no order, so its Bloom filters find it. */
  enum Key {
    CUSTOMER,
    TICKET
  }

  private final long rowsPerDay;

  private KeyRows(long rows) {
    rowsPerDay = rows / DAYS;
  }

  /**
   * Takes the data folder, the number of rows, a scratch folder and the file to report to. If the
   * cube is there, it reports each key's first and median milliseconds; otherwise it builds it.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    KeyRows rows = new KeyRows(Long.parseLong(args[1]));
    List<String> report = new ArrayList<>();
    try (Kylin kylin = Kylin.open(Path.of(args[0]), Settings.DEFAULTS)) {
      if (kylin.cubes().get(NAME).segments().isEmpty()) {
        checkState(kylin.catalog().projects().isEmpty(), "%s is unfinished. Delete it.", args[0]);
        rows.make(kylin);
      } else {
        for (Key key : Key.values()) {
          List<Double> millis = rows.time(kylin, key);
          report.add(millis.get(0) + " " + QueryLoad.median(millis.subList(QUERIES, 2 * QUERIES)));
        }
      }
    }
    Files.write(Path.of(args[3]), report);
    System.exit(0);
  }

  private LongUnaryOperator valuesOf(String column) {
    long salt = Fingerprints.mix(column.hashCode());
    LongFunction<LongUnaryOperator> below =
        bound -> row -> Math.floorMod(Fingerprints.mix(salt + row), bound);
    return switch (column) {
      case "SOLD" -> row -> ManySegments.FIRST_DAY.toEpochDay() + row / rowsPerDay;
      case "CUSTOMER" -> below.apply(1 + DAYS * rowsPerDay / ROWS_PER_CUSTOMER);
      case "TICKET" -> below.apply(1L << 40);
      case "PRODUCT" -> below.apply(200_000);
      case "CITY" -> below.apply(ManySegments.CITIES);
      case "QUANTITY" -> below.apply(50);
      default -> below.apply(1_000_000);
    };
  }

  private void make(Kylin kylin) throws IOException {
    String model =
        "{'name': 'm', 'fact_table': 'DEFAULT.SALES', 'partition_desc': {'partition_date_column': 'SOLD'}}";
    String cube =
        "{'name': 'sales', 'model_name': 'm', 'dimensions': ['SOLD'], 'measures': ['SUM(CENTS)'], 'keep_rows': true, 'sort_rows_by': ['CUSTOMER']}";
    kylin
        .catalog()
        .apply(
            List.of(
                new DefinitionFile("sales.json", TableJson.write(SALES)),
                new DefinitionFile("model.json", model.replace('\'', '"')),
                new DefinitionFile("cube.json", cube.replace('\'', '"'))),
            NAME,
            false);
    List<ColumnRef> flat = kylin.catalog().cube(NAME).definition().flatColumns();
    KernelSegments segments = new KernelSegments(kylin, NAME);
    for (int day = 0; day < DAYS; day++) {
      List<RowBatch> batches = new ArrayList<>();
      long end = (day + 1) * rowsPerDay;
      for (long first = day * rowsPerDay; first < end; first += RowBatch.CAPACITY) {
        batches.add(batch(flat, first, (int) Math.min(RowBatch.CAPACITY, end - first)));
      }
      segments.add(ManySegments.FIRST_DAY.plusDays(day), batches, List.of());
    }
    segments.finish();
  }

  private RowBatch batch(List<ColumnRef> columns, long first, int count) {
    RowBatch batch = new RowBatch(columns.stream().map(ColumnRef::type).toList());
    List<String> cities =
        LongStream.range(0, ManySegments.CITIES).mapToObj(ManySegments::city).toList();
    for (int column = 0; column < columns.size(); column++) {
      LongUnaryOperator values = valuesOf(columns.get(column).name());
      ColumnVector vector = batch.column(column);
      boolean text = vector.type().isText();
      for (int row = 0; row < count; row++) {
        if (text) {
          vector.set(row, cities.get((int) values.applyAsLong(first + row)));
        } else {
          vector.low()[row] = values.applyAsLong(first + row);
        }
      }
    }
    batch.setSize(count);
    return batch;
  }

  /** Each query has another key, and must give that key's rows. The first half only warm up. */
  private List<Double> time(Kylin kylin, Key key) throws IOException, InterruptedException {
    long rows = DAYS * rowsPerDay;
    LongUnaryOperator keys = valuesOf(key.name());
    Long2ObjectMap<List<List<String>>> expected = new Long2ObjectLinkedOpenHashMap<>();
    for (SplittableRandom random = new SplittableRandom(1); expected.size() < 2 * QUERIES; ) {
      expected.put(keys.applyAsLong(random.nextLong(rows)), new ArrayList<>());
    }
    for (long row = 0; row < rows; row++) {
      List<List<String>> own = expected.get(keys.applyAsLong(row));
      if (own != null) {
        own.add(textsOf(row));
      }
    }
    List<Double> millis = new ArrayList<>();
    for (Long2ObjectMap.Entry<List<List<String>>> own : expected.long2ObjectEntrySet()) {
      String sql = "select * from sales where %s = %d".formatted(key, own.getLongKey());
      long start = System.nanoTime();
      QueryResult found = kylin.queries().execute(QueryRequest.of(NAME, sql));
      millis.add((System.nanoTime() - start) / 1e6);
      checkState(
          HashMultiset.create(found.rows()).equals(HashMultiset.create(own.getValue())),
          "%s gives %s, not %s.",
          sql,
          found.rows(),
          own.getValue());
    }
    return millis;
  }

  private List<String> textsOf(long row) {
    List<String> texts = new ArrayList<>();
    for (Column column : SALES.columns()) {
      long value = valuesOf(column.name()).applyAsLong(row);
      texts.add(
          switch (column.name()) {
            case "SOLD" -> LocalDate.ofEpochDay(value).toString();
            case "CITY" -> ManySegments.city(value);
            default -> Long.toString(value);
          });
    }
    return texts;
  }
}
