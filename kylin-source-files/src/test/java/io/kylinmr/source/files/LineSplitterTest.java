package io.kylinmr.source.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.kylinmr.hadoop.HadoopTask;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hadoop's own reader of lines is the oracle. */
class LineSplitterTest {
  private static final String MARK = "\u00ef\u00bb\u00bf";
  private static final int FIELDS = 3;

  @TempDir Path folder;

  private final TaskAttemptContext task = new HadoopTask(new Configuration()).attempt();

  static IntStream seeds() {
    return IntStream.range(0, 12);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "\n",
        "\r",
        "a",
        MARK,
        MARK + "\n",
        MARK + "a|b\r\n" + MARK + "c",
        "a\r\n\r\r\n\n|||||\rb|\r"
      })
  void aShortFileHasHadoopsLinesWhereverItIsCut(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("rows"), text, ISO_8859_1);
    for (int cut = 1; cut < text.length(); cut++) {
      compare(file, 0, cut, '|');
      compare(file, cut, text.length(), '|');
    }
    compare(file, 0, text.length(), '|');
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void randomTextHasHadoopsLines(int seed) throws IOException {
    Random random = new Random(seed);
    char separator = "|\u0001\t\u00fe".charAt(seed % 4);
    List<String> parts =
        List.of("\n", "\r", "\r\n", "\0", "\u008d", "\u000e", "~", "" + separator, "" + separator);
    StringBuilder text = new StringBuilder(seed % 5 == 0 ? MARK : "");
    // Some are larger than the buffer, and so are some lines.
    while (text.length() < (seed % 3 == 0 ? 700_000 : 20_000)) {
      text.append(parts.get(random.nextInt(parts.size())));
      text.append("x".repeat(random.nextInt(random.nextInt(20_000) == 0 ? 900_000 : seed + 2)));
    }
    Path file = Files.writeString(folder.resolve("rows"), text, ISO_8859_1);
    int cut = 1 + random.nextInt(text.length() - 1);
    compare(file, 0, cut, separator);
    compare(file, cut, text.length(), separator);
    Path zipped = folder.resolve("rows.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
      Files.copy(file, out);
    }
    compare(zipped, 0, Files.size(zipped), separator);
  }

  private void compare(Path file, long from, long to, char separator) throws IOException {
    FileSplit split =
        new FileSplit(new org.apache.hadoop.fs.Path(file.toUri()), from, to - from, new String[0]);
    List<List<String>> expected = new ArrayList<>();
    try (LineRecordReader lines = new LineRecordReader()) {
      lines.initialize(split, task);
      while (lines.nextKeyValue()) {
        Text line = lines.getCurrentValue();
        expected.add(
            Splitter.on(separator)
                .splitToStream(new String(line.copyBytes(), ISO_8859_1))
                .limit(FIELDS)
                .toList());
      }
    }
    List<List<String>> found = new ArrayList<>();
    try (LineSplitter lines =
        new LineSplitter(split, (byte) separator, FIELDS, () -> true, task.getConfiguration())) {
      for (int rows = lines.next(); rows > 0; rows = lines.next()) {
        IntStream.range(0, rows).forEach(row -> found.add(fieldsOf(lines, row)));
      }
    }
    assertThat(found).as("bytes %d to %d", from, to).isEqualTo(expected);
  }

  private static List<String> fieldsOf(LineSplitter lines, int row) {
    List<String> fields = new ArrayList<>();
    for (int field = 0; field < FIELDS && lines.starts(field + 1)[row] >= 0; field++) {
      int start = lines.starts(field)[row];
      fields.add(
          new String(lines.text(), start, lines.starts(field + 1)[row] - 1 - start, ISO_8859_1));
    }
    return fields;
  }
}
