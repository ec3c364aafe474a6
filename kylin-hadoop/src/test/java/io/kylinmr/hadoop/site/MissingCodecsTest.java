package io.kylinmr.hadoop.site;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissingCodecsTest {
  @TempDir Path folder;

  private static Configuration listing(String codecs) {
    Configuration conf = new Configuration();
    conf.set("io.compression.codecs", codecs);
    conf.set("mapreduce.map.output.compress.codec", "a.LzoCodec");
    MissingCodecs.drop(conf);
    return conf;
  }

  @Test
  void theOthersStayAlsoWhenItIsDoneTwice() {
    Configuration conf = listing("a.LzoCodec,\n org.apache.hadoop.io.compress.GzipCodec");
    MissingCodecs.drop(conf);

    assertThat(MissingCodecs.dropped(conf)).containsExactly("a.LzoCodec");
    assertThat(new CompressionCodecFactory(conf).getCodecByName("gzip")).isNotNull();
    assertThat(conf.get("mapreduce.map.output.compress.codec"))
        .isEqualTo(DefaultCodec.class.getName());
  }

  /** A 0 in the content stands for that byte. */
  @ParameterizedTest(name = "{1} with {0}")
  @CsvSource({
    "'', rows.lzo, x0, LzopCodec",
    "a.LzoCodec, rows.lzo_deflate, x0, a.LzoCodec",
    "a.LzoCodec, rows.dat, x0, ",
    "a.LzoCodec, rows.lzo, PAR10, ",
    "a.LzoCodec, rows.lzo, '', ",
    "a.OwnCodec, rows.own, text, a.OwnCodec",
    "a.OwnCodec, rows.z7, x0, a.OwnCodec",
    "a.OwnCodec, rows.z7, xÿy, a.OwnCodec",
    "a.OwnCodec, rows.export, text, ",
    "a.OwnCodec, rows.gz, x0, ",
    "a.OwnCodec, rows.seq, SEQ0, ",
    "a.OwnCodec, 000000_0, x0, "
  })
  void aFileNeedsOneByItsNameOrItsBytes(String listed, String name, String content, String needed)
      throws IOException {
    Path file = Files.writeString(folder.resolve(name), content.replace('0', '\0'), ISO_8859_1);

    assertThat(neededBy(file, listed)).isEqualTo(needed);
  }

  @Test
  void aPartitionsFolderIsNoFile() throws IOException {
    assertThat(neededBy(Files.createDirectory(folder.resolve("format=a.lzo")), "")).isNull();
  }

  private static String neededBy(Path file, String listed) throws IOException {
    return MissingCodecs.neededBy(new org.apache.hadoop.fs.Path(file.toUri()), listing(listed))
        .orElse(null);
  }
}
