package io.kylinmr.cube.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DerivedColumn;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeptRows;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.kept.ColumnIndex;
import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.measure.ExtendedColumnValue;
import io.kylinmr.cube.measure.TopTotals;
import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.dict.ValueList;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A literal copy of a segment in the formats of the first release, with every encoding and measure.
 * Every later release must read it, so a new format gets a new copy and this one stays.
 */
class PinnedSegmentTest {
  private static final Path COPY =
      Path.of(
          System.getProperty("kylin.test.root"), "kylin-core-cube/src/test/resources/segment-v1");
  private static final long BY_KIND = 0b1;

  /** The flat table that it was built from. */
  private static final String ROWS =
      """
      DAY|SHOP|CODE|HEX|OPEN|AT|SERIAL|QTY|KIND|PRICE|WEIGHT|BIG|BUYER|NOTE|ID
      2024-01-01|-7|north-east|0aF|true|2024-01-01T08:00|-9223372036854775808|3|tea|1.50|0.1|100000000000000000000|ann|leaves|-7
      2024-01-01|-7|north-east|0aF|true|2024-01-01T08:00|-9223372036854775808|3|tea|0.25|0.2|5|?|leaves|-7
      2024-01-01|-7|north-east|0aF|true|2024-01-01T08:00|-9223372036854775808|3|tea|?|?|?|a name of some length|leaves|-7
      1969-12-31|300||ff|false|1969-12-31T23:59:59|9223372036854775807|0|?|-2.00|-1e300|-1|ann|?|300
      2024-01-02|?|?|?|?|?|?|0|?|?|?|?|?|none|?
      2024-01-02|300|é|1|true|2024-01-02T09:30|1|1|bun|1.01|1|1|bob|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|2|1|bun|1.02|2|1|bob|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|3|1|bun|1.03|3|1|cy|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|4|1|bun|2.00|4|1|cy|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|5|1|bun|3.00|5|1|cy|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|6|1|bun|4.00|6|1|cy|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|7|1|bun|6.00|7|1|cy|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|8|1|bun|8.00|8|1|cy|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|9|1|bun|12.00|9|1|cy|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|10|1|bun|16.00|10|1|cy|süß|300
      2024-01-02|300|é|1|true|2024-01-02T09:30|11|1|bun|24.00|11|1|cy|süß|300
      """;

  private final SegmentFiles files;

  PinnedSegmentTest() throws IOException {
    Folder folder = new MemoryFolder();
    try (Stream<Path> paths = Files.list(COPY)) {
      for (Path path : paths.toList()) {
        folder.write(path.getFileName().toString(), Files.readAllBytes(path));
      }
    }
    files = new SegmentFiles(folder);
  }

  /** A line for each block: its row key, then the value of each HBase column, in hex. */
  private static List<String> storedLines() throws IOException {
    return Files.readAllLines(COPY.resolve("blocks.txt"));
  }

  private static Block blockOf(String line) {
    List<byte[]> parts = Stream.of(line.split(" ")).map(HexFormat.of()::parseHex).toList();
    return new Block(parts.get(0), parts.subList(1, parts.size()));
  }

  private static String lineOf(Block block) {
    return Stream.concat(Stream.of(block.rowKey()), block.parts().stream())
        .map(HexFormat.of()::formatHex)
        .collect(joining(" "));
  }

  private static TestCube source(CubeDefinition definition) {
    List<List<String>> lines = ROWS.lines().map(line -> List.of(line.split("\\|"))).toList();
    return new TestCube(
        definition,
        lines.stream()
            .skip(1)
            .map(
                line ->
                    definition.flatColumns().stream()
                        .map(column -> parse(column, line.get(lines.get(0).indexOf(column.name()))))
                        .toList())
            .toList());
  }

  private static Object parse(ColumnRef column, String text) {
    if (text.equals("?")) {
      return null;
    }
    return switch (column.type().kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INTEGER, BIGINT -> Long.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text);
      default -> text;
    };
  }

  @Test
  void itsCellsAreThoseOfItsRows() throws IOException {
    StoredCells cells =
        StoredCells.of(
            files.schema(), storedLines().stream().map(PinnedSegmentTest::blockOf).toList());

    new NaiveCube(source(files.definition())).assertEquals(cells);
    Map<List<Object>, Object> buyers = new HashMap<>();
    buyers.put(List.of("ann"), new BigDecimal("1.50"));
    buyers.put(Collections.singletonList(null), new BigDecimal("0.25"));
    buyers.put(List.of("a name of some length"), null);
    assertThat(cells.at(BY_KIND, "tea"))
        .containsExactly(
            3L,
            2L,
            new BigDecimal("1.75"),
            0.1 + 0.2,
            new BigDecimal("100000000000000000005"),
            new BigDecimal("0.25"),
            0.2,
            2L,
            2L,
            1L,
            new TopTotals(buyers),
            0.875,
            0.390625,
            new ExtendedColumnValue("leaves", true),
            null,
            null);
  }

  @Test
  void itsOtherFilesHoldWhatWasWritten() throws IOException {
    CubeDefinition definition = files.definition();
    assertThat(definition.measures().stream().map(Measure::kind)).contains(Measure.Kind.values());
    assertThat(definition.rowKey().stream().map(key -> key.encoding().kind()))
        .contains(Encoding.Kind.values());
    assertThat(definition.derived())
        .containsExactly(
            new DerivedColumn(
                new ColumnRef("SHOPS", "NAME", DataType.parse("string")),
                List.of(new ColumnRef("SALES", "SHOP", DataType.parse("int"))),
                false));
    assertThat(definition.model().filter()).isEqualTo("QTY >= 0");
    assertThat(definition.model().partitioning().dateFormat()).isEqualTo("yyyy-MM-dd");
    assertThat(files.statistics())
        .isEqualTo(
            new Statistics(
                16,
                14,
                100,
                1,
                0,
                Map.of(1L, 4L, 128L, 4L, 511L, 16L),
                List.of(1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14)));
    assertThat(files.plan())
        .isEqualTo(
            new SegmentPlan(
                Algorithm.INMEM,
                2,
                Map.of(
                    1L,
                    new SegmentPlan.CuboidPlan(4, 523, 1, 2),
                    128L,
                    new SegmentPlan.CuboidPlan(4, 443, 0, 2),
                    511L,
                    new SegmentPlan.CuboidPlan(16, 2126, 0, 2))));
    assertThat(files.totals())
        .isEqualTo(
            Map.of(
                1L,
                new CuboidTotals(3, 593, 16),
                128L,
                new CuboidTotals(3, 632, 16),
                511L,
                new CuboidTotals(14, 1814, 16)));
    assertThat(files.stamps())
        .containsExactly(
            new SourceStamp(
                new TimeRange(-86_400_000, 1_704_240_000_000L),
                Map.of(
                    "SALES",
                    new SourceStamp.OfTable(
                        "f00d", null, Map.of("SHOP.SALES", List.of("day=2024-01-01")))),
                true,
                null));
    Snapshot shops = files.snapshot(definition.model().joins().get(0).table());
    assertThat(
            IntStream.range(0, shops.rowCount())
                .mapToObj(row -> shops.row(row, List.of("ID", "NAME"))))
        .containsExactly(List.of(-7L, "Corner"), Arrays.asList(300L, null));
  }

  @Test
  void itsRawCellsAreReadAsKeptRows() throws IOException {
    CubeDefinition definition = files.definition();
    List<ColumnRef> kept = definition.rowColumns();
    List<ColumnRef> flat = definition.flatColumns();
    Queue<Block> base =
        storedLines().stream()
            .map(PinnedSegmentTest::blockOf)
            .filter(block -> block.location().cuboid() == definition.cuboids().base())
            .collect(Collectors.toCollection(ArrayDeque::new));
    RowBatch batch = new RowBatch(kept.stream().map(ColumnRef::type).toList());
    RowBatches batches =
        new RowBatches(RowBatches.inBlocks(files, base.remove(), base::poll, kept), batch);
    List<List<Object>> rows = new ArrayList<>();
    while (batches.next()) {
      for (int row = 0; row < batch.size(); row++) {
        int at = row;
        rows.add(IntStream.range(0, kept.size()).mapToObj(i -> batch.column(i).get(at)).toList());
      }
    }

    assertThat(kept).hasSize(definition.rowKey().size() + 3);
    List<List<Object>> expected = new ArrayList<>();
    for (List<Object> row : source(definition).rows()) {
      RowBatch typed = new RowBatch(flat.stream().map(ColumnRef::type).toList());
      typed.add(row);
      expected.add(kept.stream().map(it -> typed.column(flat.indexOf(it)).get(0)).toList());
    }
    assertThat(rows).containsExactlyInAnyOrderElementsOf(expected);
    CubeDefinition today = definition.keeping(KeptRows.of(definition, List.of(), List.of()));
    assertThat(ContentChanges.between(definition, today)).isEmpty();
  }

  @Test
  void noBoundOfItsRawCellsHidesARow() throws IOException {
    CubeDefinition definition = files.definition();
    SegmentRows rows = SegmentRows.open(files, definition, "T", storageOf(definition));
    int seen = 0;
    for (ColumnRef column : definition.rowColumns()) {
      ColumnIndex index = rows.index(column);
      for (int group = 0; group < rows.groupCount(); group++) {
        ColumnVector values = new ColumnVector(column.type(), rows.rowsIn(group));
        rows.read(List.of(new SegmentRows.Part(index, group)))
            .get(0)
            .copyTo(0, rows.rowsIn(group), values);
        for (int row = 0; row < rows.rowsIn(group); row++, seen++) {
          boolean found =
              values.nulls()[row] ? index.hasNulls(group) : isWithin(index, group, values, row);
          assertThat(found).as("%s = %s", column, values.get(row)).isTrue();
        }
      }
    }
    assertThat(seen).isEqualTo(16 * definition.rowColumns().size());
  }

  private static boolean isWithin(ColumnIndex index, int group, ColumnVector values, int row) {
    ValueList three = new ValueList(values.type());
    three.add(index.min(), group);
    three.add(values, row);
    three.add(index.max(), group);
    return !index.min().nulls()[group]
        && three.compare(0, three, 1) <= 0
        && three.compare(1, three, 2) <= 0;
  }

  private static CuboidReader storageOf(CubeDefinition definition) throws IOException {
    List<Block> all = storedLines().stream().map(PinnedSegmentTest::blockOf).toList();
    return new CuboidReader() {
      @Override
      public Blocks read(String table, CuboidShard location, List<MeasureGroup> groups) {
        List<byte[]> keys = summaries(table, location).stream().map(BlockSummary::rowKey).toList();
        Queue<Block> blocks = new ArrayDeque<>(fetch(table, keys, groups));
        return new Blocks() {
          @Override
          public Block next() {
            return blocks.poll();
          }

          @Override
          public void close() {}
        };
      }

      @Override
      public List<BlockSummary> summaries(String table, CuboidShard location) {
        return all.stream()
            .filter(it -> it.location().equals(location))
            .map(Block::summary)
            .toList();
      }

      @Override
      public List<Block> fetch(String table, List<byte[]> rowKeys, List<MeasureGroup> groups) {
        List<Block> found = new ArrayList<>();
        for (byte[] key : rowKeys) {
          Block whole = Iterables.find(all, block -> Arrays.equals(block.rowKey(), key));
          List<byte[]> parts = new ArrayList<>(whole.parts().subList(0, 2));
          groups.forEach(
              it -> parts.add(whole.measureGroups().get(definition.measureGroups().indexOf(it))));
          found.add(new Block(key, parts));
        }
        return found;
      }
    };
  }

  /** RAW measures are no longer written into cells. */
  private String withoutRawValues(String line) {
    try {
      BlockCodec codec = new BlockCodec(files.schema());
      Block block = blockOf(line);
      return block.location().cuboid() == files.definition().cuboids().base()
          ? lineOf(codec.encode(block.location(), codec.decode(block), 0, block.cellCount(), true))
          : line;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sketches merge, and shards are skipped, only while values hash as they did. */
  @Test
  void theSameRowsStillGiveTheSameBlocksAndFingerprint() throws IOException {
    KernelBuild again =
        new KernelBuild(source(files.definition()), 1, Settings.DEFAULTS, new MemoryFolder());
    again.files().writePlan(files.plan());
    assertThat(again.inMemory(1 << 20, 8).stream().map(PinnedSegmentTest::lineOf))
        .containsExactlyElementsOf(storedLines().stream().map(this::withoutRawValues).toList());
    assertThat(SegmentFiles.fingerprint(files.definition()))
        .isEqualTo(
            Hashing.sha256()
                .hashString(
                    Files.readString(COPY.resolve("definition.json"))
                        .replaceFirst(",\"crc32c\":\"\\w+\"", ""),
                    UTF_8)
                .toString());
  }
}
