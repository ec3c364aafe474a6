package io.kylinmr.hadoop.site;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODECS_KEY;

import com.google.common.io.Files;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Hadoop reads no text at all if a listed codec is missing, and reads a compressed file as text if
 * its codec is not listed. So such codecs come off the list, and their files are refused.
 */
public final class MissingCodecs {
  private static final String DROPPED = "kylinmr.codecs.missing";
  private static final String SITE_FILTER = "kylinmr.codecs.site-filter";

  /** The codecs that Hadoop lacks, by their files' extension. */
  private static final Map<String, String> KNOWN =
      Map.of(
          "lzo", "LzopCodec",
          "lzo_deflate", "LzoCodec",
          "4mc", "FourMcCodec",
          "4mz", "FourMzCodec",
          "xz", "XZCodec",
          "lzma", "LzmaCodec");

  /** These formats name their codec inside, and their readers fail without it. */
  private static final Pattern CONTAINER = Pattern.compile("PAR1|ORC|SEQ|RCF|Obj\\x01");

  private static final int SAMPLED_BYTES = 4096;

  private MissingCodecs() {}

  /** Takes them off the list, and has what they would have written compressed by Hadoop's own. */
  public static void drop(Configuration conf) {
    Set<String> dropped = new LinkedHashSet<>(dropped(conf));
    List<String> kept = new ArrayList<>();
    for (String codec : conf.getTrimmedStringCollection(IO_COMPRESSION_CODECS_KEY)) {
      (SiteJars.lacks(codec) ? dropped : kept).add(codec);
    }
    if (!dropped.isEmpty()) {
      conf.set(DROPPED, String.join(",", dropped));
      // An empty list would give way to a node's own.
      conf.set(
          IO_COMPRESSION_CODECS_KEY,
          kept.isEmpty() ? DefaultCodec.class.getName() : String.join(",", kept));
    }
    for (String key :
        List.of(
            MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC,
            FileOutputFormat.COMPRESS_CODEC,
            "hive.intermediate.compression.codec")) {
      String codec = conf.getTrimmed(key, "");
      if (!codec.isEmpty() && SiteJars.lacks(codec)) {
        conf.set(key, DefaultCodec.class.getName());
      }
    }
  }

  /** The classes that {@link #drop} has taken off the list. */
  public static Collection<String> dropped(Configuration conf) {
    return conf.getTrimmedStringCollection(DROPPED);
  }

  /** Makes every input format that lists files refuse those of a missing codec. */
  public static void refuseTheirFiles(Configuration conf) {
    String earlier = conf.getTrimmed(FileInputFormat.PATHFILTER_CLASS, "");
    if (!earlier.isEmpty() && !earlier.equals(Refusal.class.getName())) {
      conf.set(SITE_FILTER, earlier);
    }
    conf.set(FileInputFormat.PATHFILTER_CLASS, Refusal.class.getName());
  }

  /**
   * The missing codec that a file needs. Only a codec's class knows its extension, so for one that
   * we have not heard of, any unknown extension counts if the file does not begin like text.
   */
  public static Optional<String> neededBy(Path file, Configuration conf) throws IOException {
    String extension = Files.getFileExtension(file.getName());
    String name = KNOWN.getOrDefault(extension, extension + "Codec");
    Optional<String> named =
        dropped(conf).stream()
            .filter(codec -> Files.getFileExtension(codec).equalsIgnoreCase(name))
            .findFirst()
            .or(() -> Optional.ofNullable(KNOWN.get(extension)));
    List<String> unknown =
        dropped(conf).stream()
            .filter(codec -> !KNOWN.containsValue(Files.getFileExtension(codec)))
            .toList();
    if (extension.isEmpty()
        || (named.isEmpty() && (unknown.isEmpty() || extension.matches("txt|csv|orc|parquet")))
        || new CompressionCodecFactory(conf).getCodec(file) != null) {
      return Optional.empty();
    }
    FileSystem files = file.getFileSystem(conf);
    if (files.getFileStatus(file).isDirectory()) {
      return Optional.empty();
    }
    byte[] head;
    try (InputStream in = files.open(file)) {
      head = in.readNBytes(SAMPLED_BYTES);
    }
    if (head.length == 0 || CONTAINER.matcher(new String(head, ISO_8859_1)).lookingAt()) {
      return Optional.empty();
    }
    return named.isPresent() || isText(head) ? named : Optional.of(String.join(" or ", unknown));
  }

  private static boolean isText(byte[] head) {
    CharBuffer text = CharBuffer.allocate(head.length);
    return !UTF_8.newDecoder().decode(ByteBuffer.wrap(head), text, false).isError()
        && text.flip().chars().noneMatch(character -> character == 0);
  }

  /** Hadoop shows each file of an input to this filter, so the check costs no listing. */
  static final class Refusal extends Configured implements PathFilter {
    @Override
    public boolean accept(Path file) {
      Class<? extends PathFilter> sites = getConf().getClass(SITE_FILTER, null, PathFilter.class);
      if (sites != null && !ReflectionUtils.newInstance(sites, getConf()).accept(file)) {
        return false;
      }
      Optional<String> codec;
      try {
        codec = neededBy(file, getConf());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      if (codec.isPresent()) {
        throw new InvalidInputException(
            "The file %s needs the codec %s, which is missing. %s, with the codec listed in %s."
                .formatted(file, codec.get(), SiteJars.howToAdd(), IO_COMPRESSION_CODECS_KEY));
      }
      return true;
    }
  }
}
