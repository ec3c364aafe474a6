package io.kylinmr.metadata.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A stored JSON format: a record's components in snake case, wrapped as {@code {"format": name,
 * "format_version": n, "content": ...}}. A file of its own ends with one more field, {@code
 * crc32c}, which covers all the text before its comma. The metadata store has checksums of its own.
 *
 * @param upgrades one for each earlier version that is still read, the oldest first. Each edits
 *     that version's content into the next one's, and names no class of the domain.
 */
public record Json<T>(
    String format, int version, Class<T> type, List<Consumer<ObjectNode>> upgrades) {
  private static final String RESTORE = "Restore it from a backup.";
  private static final int CHECKSUM_LENGTH = checksumOf("").length();
  private static final ObjectMapper MAPPER =
      // One string may list all the files of a split.
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .build();

  private record Envelope(String format, int formatVersion, Object content) {}

  /** A format of which no other version was released. */
  public Json(String format, int version, Class<T> type) {
    this(format, version, type, List.of());
  }

  public String write(T value) {
    try {
      return MAPPER.writeValueAsString(new Envelope(format, version, value));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The text of a file of its own. */
  public String writeFile(T value) {
    String object = write(value);
    String covered = object.substring(0, object.length() - 1);
    return covered + checksumOf(covered);
  }

  /** Reads what {@link #write} gave; {@code source} says in errors where it came from. */
  public T read(String text, String source) throws IOException {
    return read(text, true, source, RESTORE);
  }

  public T readFile(Path file) throws IOException {
    return readFile(Files.readAllBytes(file), file.toString(), RESTORE);
  }

  /** Reads what {@link #writeFile} gave; {@code wayOut} ends the message about a damaged file. */
  public T readFile(byte[] file, String source, String wayOut) throws IOException {
    String text = new String(file, UTF_8).stripTrailing();
    String covered = text.substring(0, Math.max(0, text.length() - CHECKSUM_LENGTH));
    boolean whole = text.endsWith(checksumOf(covered));
    String start = "{\"format\":\"" + format + "\",\"format_version\":" + version + ",\"content\":";
    if (whole && text.startsWith(start)) {
      // It needs no upgrade, and so no tree. A first query may read thousands.
      try {
        return MAPPER.readValue(covered.substring(start.length()), type);
      } catch (JsonProcessingException e) {
        throw damaged(source, e.getOriginalMessage(), wayOut, e);
      }
    }
    return read(text, whole, source, wayOut);
  }

  private static String checksumOf(String covered) {
    return ",\"crc32c\":\"" + Checksums.ofText(covered) + "\"}";
  }

  private T read(String text, boolean whole, String source, String wayOut) throws IOException {
    try {
      JsonNode envelope = MAPPER.readTree(text);
      JsonNode found = envelope.path("format_version");
      if (!envelope.path("format").asText().equals(format) || !found.isInt()) {
        throw damaged(source, "it is no " + format + " document", wayOut, null);
      }
      // Check the version first, since another version may have another kind of checksum.
      int behind = version - found.asInt();
      if (behind < 0 || behind > upgrades.size()) {
        checkVersion(source, found.asInt(), version);
      }
      if (!whole) {
        throw damaged(source, "wrong checksum", wayOut, null);
      }
      JsonNode content = envelope.path("content");
      if (content instanceof ObjectNode older) {
        upgrades
            .subList(upgrades.size() - behind, upgrades.size())
            .forEach(step -> step.accept(older));
      }
      return MAPPER.treeToValue(content, type);
    } catch (JsonProcessingException e) {
      throw damaged(source, e.getOriginalMessage(), wayOut, e);
    }
  }

  private static IOException damaged(
      String source, String how, String wayOut, @Nullable Throwable cause) {
    return new IOException("%s is damaged (%s). %s".formatted(source, how, wayOut), cause);
  }

  /** Refuses a stored format that this release cannot read. */
  public static void checkVersion(String source, int found, int expected) throws IOException {
    if (found != expected) {
      throw new IOException(
          "%s has format version %d, but this release reads version %d. Use the release that wrote it%s."
              .formatted(source, found, expected, found > expected ? ", or a later one" : ""));
    }
  }
}
