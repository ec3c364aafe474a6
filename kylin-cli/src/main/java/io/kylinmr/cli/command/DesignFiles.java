package io.kylinmr.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The files that estimate and advise read and write. */
final class DesignFiles {

  /** Quoted text and comments, which stay; then an odd space; then a curly quote. */
  private static final Pattern PASTED_SQL =
      Pattern.compile(
          "'[^']*+'|\"[^\"]*+\"|(?:--|//).*+|(?s:/\\*.*?\\*/)|([\\p{Zs}\u200B\uFEFF&&[^ ]])|([‘’“”])");

  private DesignFiles() {}

  /** With plain spaces for those of web pages and word processors, except inside quotes. */
  static String readSql(Path file) throws IOException {
    TextFile sql = TextFile.read(file);
    return PASTED_SQL
        .matcher(sql.text())
        .replaceAll(
            match -> {
              if (match.group(2) != null) {
                throw sql.mistakeAt(
                    match.start(),
                    match.group()
                        + " is a curly quote. Write ' around text, and \" around a name.");
              }
              return match.group(1) == null ? "$0" : " ";
            });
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
