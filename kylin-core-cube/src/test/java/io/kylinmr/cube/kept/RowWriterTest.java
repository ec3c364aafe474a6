package io.kylinmr.cube.kept;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.ValueList;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Stored rows must be the rows that were given, whatever their types, order and grouping. */
class RowWriterTest {
  private static final List<ColumnRef> COLUMNS =
      Stream.of("int", "bigint", "double", "decimal(30,2)", "timestamp", "string", "binary", "date")
          .map(type -> TestCube.column(type.replaceAll("\\W", "").toUpperCase(Locale.ROOT), type))
          .toList();

  private final NavigableMap<byte[], Block> blocks = new TreeMap<>(Arrays::compareUnsigned);
  private List<RowRun> runs;

  private static Object valueOf(DataType type, long number, int style) {
    return switch (type.kind()) {
      case INTEGER -> (long) (int) number;
      case BIGINT -> number;
      case DOUBLE ->
          ColumnVector.of(type, style % 2 == 0 ? number / 100.0 : Double.longBitsToDouble(number))
              .get(0);
      case DECIMAL -> BigDecimal.valueOf(number, 2).multiply(BigDecimal.TEN.pow(style));
      case TIMESTAMP ->
          LocalDateTime.ofEpochSecond(
              number % 100_000_000_000L, Math.floorMod(number, 1 + 999 * style), ZoneOffset.UTC);
      case DATE -> LocalDate.ofEpochDay(number % 1_000_000);
      case BINARY -> {
        byte[] bytes = new byte[62 + Math.floorMod(number, 6)];
        Arrays.fill(bytes, (byte) 0xFF);
        bytes[Math.floorMod(number >> 1, bytes.length)] = (byte) number;
        yield ByteBuffer.wrap(bytes);
      }
      default -> number == 0 ? "" : "é".repeat(style * 9) + number;
    };
  }

  /** Each column has a shape of its own: constant, narrow, few and wide, ascending or any. */
  private static List<List<Object>> randomRows(SplittableRandom random, int count) {
    List<List<Object>> rows = Stream.<List<Object>>generate(ArrayList::new).limit(count).toList();
    for (ColumnRef column : COLUMNS) {
      int style = random.nextInt(5);
      int shift = random.nextInt(64);
      double nulls = new double[] {0, 0, 0.1, 0.9, 1}[random.nextInt(5)];
      for (int row = 0; row < count; row++) {
        long number =
            switch (style) {
              case 0 -> shift;
              case 1 -> random.nextInt(1 + shift);
              case 2 -> Fingerprints.mix(random.nextInt(5)) >> shift;
              case 3 -> Long.MAX_VALUE - 1000 + 37L * row;
              default -> random.nextLong() >> shift;
            };
        rows.get(row)
            .add(random.nextDouble() < nulls ? null : valueOf(column.type(), number, style));
      }
    }
    return rows;
  }

  private SegmentRows store(
      List<List<Object>> rows, List<ColumnRef> order, long budget, RowWriter.Sizes sizes)
      throws IOException {
    CubeDefinition plain = TestCube.define(List.of(TestCube.key(COLUMNS.get(0))), null, List.of());
    CubeDefinition cube = plain.keeping(KeptRows.of(plain, COLUMNS, order));
    RowWriter.Sink inOrder =
        block -> {
          assertThat(blocks.tailMap(block.rowKey())).isEmpty();
          blocks.put(block.rowKey(), block);
        };
    RowWriter writer = new RowWriter(cube, COLUMNS, 7, budget, sizes, inOrder);
    for (RowBatch batch : new TestCube(cube, rows).batches(0, 1, 300)) {
      writer.add(batch);
    }
    runs = writer.finish();
    return new RunRows(COLUMNS, runs, keys -> keys.stream().map(blocks::get).toList());
  }

  private static List<List<Object>> readAll(SegmentRows stored) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    RowBatch batch = new RowBatch(COLUMNS.stream().map(ColumnRef::type).toList());
    for (RowBatches batches = new RowBatches(stored, COLUMNS, batch); batches.next(); ) {
      for (int row = 0; row < batch.size(); row++) {
        List<Object> values = new ArrayList<>();
        for (int column = 0; column < COLUMNS.size(); column++) {
          values.add(batch.column(column).get(row));
        }
        rows.add(values);
      }
    }
    return rows;
  }

  static LongStream seeds() {
    return LongStream.range(0, 60);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void rowsComeBackAndNoIndexHidesOne(long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    List<List<Object>> rows = randomRows(random, (int) Math.min(seed * seed, 1500));
    List<ColumnRef> order = random.ints(2, 0, COLUMNS.size()).mapToObj(COLUMNS::get).toList();
    RowWriter.Sizes sizes = new RowWriter.Sizes(1 + random.nextInt(1200), 1 + random.nextInt(2000));
    SegmentRows stored = store(rows, order, 1 << 28, sizes);

    assertThat(HashMultiset.create(readAll(stored))).isEqualTo(HashMultiset.create(rows));
    assertThat(runs.stream().mapToLong(RowRun::bytes).sum())
        .isEqualTo(blocks.values().stream().mapToLong(Block::byteCount).sum());
    for (ColumnRef column : COLUMNS) {
      assertIndexed(stored, column);
    }
  }

  private static void assertIndexed(SegmentRows stored, ColumnRef column) throws IOException {
    ColumnIndex index = stored.index(column);
    List<ValueFilter> filters = stored.filters(index);
    for (int group = 0; group < stored.groupCount(); group++) {
      Chunk chunk = stored.read(List.of(new SegmentRows.Part(index, group))).get(0);
      ColumnVector values = new ColumnVector(column.type(), chunk.rows());
      chunk.copyTo(0, chunk.rows(), values);
      long[] prints = new long[chunk.rows()];
      Fingerprints.of(values, chunk.rows(), prints);
      assertThat(index.hasNulls(group)).isEqualTo(values.hasNulls(chunk.rows()));
      for (int row = 0; row < chunk.rows(); row++) {
        if (!values.nulls()[row]) {
          ValueList three = new ValueList(column.type());
          three.add(index.min(), group);
          three.add(values, row);
          three.add(index.max(), group);
          boolean found =
              three.compare(0, three, 1) <= 0
                  && three.compare(1, three, 2) <= 0
                  && filters.get(group).mayHave(prints[row]);
          assertThat(found).as("%s in group %d", column, group).isTrue();
        }
      }
    }
  }

  @Test
  void oneKeyIsInFewGroupsAndEndlessTextsNeedNoDictionary() throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    for (long row = 0; row < 30_000; row++) {
      long id = Fingerprints.mix(row);
      String text = Long.toHexString(id).repeat(row < 5000 ? 30 : 1);
      rows.add(Arrays.asList(id & 0xFFF, id, null, null, null, text, null, null));
    }
    SegmentRows stored = store(rows, List.of(), 6 << 20, new RowWriter.Sizes(500, 1 << 20));

    assertThat(runs).as("the budget ends a run").hasSizeBetween(2, 3);
    assertThat(HashMultiset.create(readAll(stored))).isEqualTo(HashMultiset.create(rows));
    ColumnIndex sorted = stored.index(COLUMNS.get(0));
    assertThat(
            IntStream.range(0, stored.groupCount())
                .filter(it -> sorted.min().low()[it] <= 2000 && sorted.max().low()[it] >= 2000))
        .hasSizeLessThanOrEqualTo(2 * runs.size());
    assertThat(stored.filters(stored.index(COLUMNS.get(1))))
        .filteredOn(filter -> filter.mayHave(Fingerprints.mix(123)))
        .hasSizeBetween(1, 5);
    assertThat(stored.index(COLUMNS.get(5)).dictionary(0)).isNull();
    assertIndexed(stored, COLUMNS.get(5));
  }

  @Test
  void longTextsThatRepeatUntilTheDictionaryIsFullStillMakeSmallGroups() throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    String filler = "x".repeat(2000);
    for (long row = 0; row < 10_000; row++) {
      String text = row < 8800 ? filler : row + filler;
      rows.add(Arrays.asList(row, null, null, null, null, text, null, null));
    }
    SegmentRows stored = store(rows, List.of(), 1 << 28, RowWriter.Sizes.DEFAULT);

    ColumnIndex texts = stored.index(COLUMNS.get(5));
    assertThat(texts.dictionary(0)).isNull();
    assertThat(IntStream.range(0, stored.groupCount()).mapToLong(texts::decodedBytes))
        .allMatch(bytes -> bytes < 2 << 20);
    assertThat(readAll(stored).equals(rows)).isTrue();
  }
}
