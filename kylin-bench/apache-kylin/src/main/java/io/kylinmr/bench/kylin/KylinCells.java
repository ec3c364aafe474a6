package io.kylinmr.bench.kylin;

import io.kylinmr.bench.Totals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.kylin.measure.MeasureCodec;
import org.apache.kylin.measure.bitmap.BitmapCounter;
import org.apache.kylin.measure.hllc.HLLCounter;
import org.apache.kylin.measure.topn.TopNCounter;
import org.apache.kylin.metadata.model.MeasureDesc;
import org.jspecify.annotations.Nullable;

/** Reads Kylin's output back, with its own codecs. */
record KylinCells(List<MeasureDesc> measures) {
  private interface CellFile {
    void forEachValue(org.apache.hadoop.fs.Path file, Consumer<ByteBuffer> cells)
        throws IOException;
  }

  Totals inHFiles(Path folder) throws IOException {
    return read(folder, KylinCells::readHFile);
  }

  Totals inCuboids(Path folder) throws IOException {
    return read(folder, KylinCells::readSequenceFile);
  }

  /** Without Hadoop's markers and checksums. */
  static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile)
          .filter(file -> !file.getFileName().toString().matches("[._].*"))
          .toList();
    }
  }

  private Totals read(Path folder, CellFile format) throws IOException {
    return files(folder).parallelStream()
        .map(file -> totalsOf(file, format))
        .reduce(Totals::plus)
        .orElseThrow();
  }

  private Totals totalsOf(Path file, CellFile format) {
    MeasureCodec codec = new MeasureCodec(measures);
    Totals.Adder totals = new Totals.Adder(measures.size());
    Object[] values = new Object[measures.size()];
    try {
      format.forEachValue(
          new org.apache.hadoop.fs.Path(file.toUri()),
          cell -> {
            codec.decode(cell, values);
            totals.addCells(1);
            for (int measure = 0; measure < values.length; measure++) {
              add(values[measure], measure, totals);
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return totals.totals();
  }

  private static void add(@Nullable Object value, int measure, Totals.Adder totals) {
    if (value instanceof BitmapCounter bitmap) {
      totals.add(measure, bitmap.getCount());
    } else if (value instanceof HLLCounter sketch) {
      totals.add(measure, sketch.getCountEstimate());
    } else if (value instanceof TopNCounter<?> top) {
      totals.addTop(measure, Arrays.stream(top.getCounters()).mapToObj(BigDecimal::valueOf));
    } else if (value != null) {
      totals.add(measure, (Number) value);
    }
  }

  private static void readHFile(org.apache.hadoop.fs.Path file, Consumer<ByteBuffer> cells)
      throws IOException {
    Configuration conf = new Configuration();
    conf.setFloat(HConstants.HFILE_BLOCK_CACHE_SIZE_KEY, 0);
    try (HFile.Reader reader =
        HFile.createReader(file.getFileSystem(conf), file, new CacheConfig(conf), conf)) {
      reader.loadFileInfo();
      HFileScanner scanner = reader.getScanner(false, false);
      for (boolean more = scanner.seekTo(); more; more = scanner.next()) {
        cells.accept(scanner.getValue());
      }
    }
  }

  private static void readSequenceFile(org.apache.hadoop.fs.Path file, Consumer<ByteBuffer> cells)
      throws IOException {
    try (SequenceFile.Reader reader =
        new SequenceFile.Reader(new Configuration(), SequenceFile.Reader.file(file))) {
      Text key = new Text();
      Text value = new Text();
      while (reader.next(key, value)) {
        cells.accept(ByteBuffer.wrap(value.getBytes(), 0, value.getLength()));
      }
    }
  }
}
