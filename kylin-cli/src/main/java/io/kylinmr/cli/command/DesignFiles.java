package io.kylinmr.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files that estimate and advise read and write. */
final class DesignFiles {
  private static final int MAX_BYTES = 16 << 20;

  private DesignFiles() {}

  static String read(Path file) throws IOException {
    if (Files.isDirectory(file) || Files.size(file) > MAX_BYTES) {
      throw CommandException.mistake(
          "%s is not a file of at most %s.".formatted(file, Units.size(MAX_BYTES)));
    }
    try {
      return Files.readString(file).replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw CommandException.mistake("%s is not UTF-8 text. Save it as UTF-8.".formatted(file));
    }
  }

  /** A line for each field, and for each entry of a top-level list, however many cuboids it has. */
  static String textOf(JsonNode definition) {
    return definition
        .propertyStream()
        .map(field -> "  " + TextNode.valueOf(field.getKey()) + ": " + valueOf(field.getValue()))
        .collect(joining(",\n", "{\n", "\n}\n"));
  }

  private static String valueOf(JsonNode value) {
    return value.isArray() && !value.isEmpty()
        ? value.valueStream().map(entry -> "    " + entry).collect(joining(",\n", "[\n", "\n  ]"))
        : value.toPrettyString().replace("\n", "\n  ");
  }

  static void write(Path file, String text) throws IOException {
    Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
    Files.writeString(file, text);
  }
}
