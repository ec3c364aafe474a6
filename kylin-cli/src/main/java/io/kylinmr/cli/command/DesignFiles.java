package io.kylinmr.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files that estimate and advise read and write. */
final class DesignFiles {
  private static final int MAX_BYTES = 16 << 20;

  /** What decoding leaves of other encodings. */
  private static final Pattern NOT_UTF_8 = Pattern.compile("[\\x00\uFFFD]");

  /** Quoted text and comments, which stay; then an odd space; then a curly quote. */
  private static final Pattern PASTED_SQL =
      Pattern.compile(
          "'[^']*+'|\"[^\"]*+\"|(?:--|//).*+|(?s:/\\*.*?\\*/)|([\\p{Zs}\u200B\uFEFF&&[^ ]])|([‘’“”])");

  private DesignFiles() {}

  static String read(Path file) throws IOException {
    if (Files.isDirectory(file) || Files.size(file) > MAX_BYTES) {
      throw CommandException.mistake(
          "%s is not a file of at most %s.".formatted(file, Units.size(MAX_BYTES)));
    }
    String text = new String(Files.readAllBytes(file), UTF_8).replaceFirst("^\uFEFF", "");
    Matcher damage = NOT_UTF_8.matcher(text);
    if (damage.find()) {
      throw mistake(
          file,
          text,
          damage.start(),
          "This is not UTF-8 text. Save the file as UTF-8, not as \"Unicode\" or \"ANSI\".");
    }
    return text;
  }

  /** With plain spaces for those of web pages and word processors, except inside quotes. */
  static String readSql(Path file) throws IOException {
    String text = read(file);
    return PASTED_SQL
        .matcher(text)
        .replaceAll(
            match -> {
              if (match.group(2) != null) {
                throw mistake(
                    file,
                    text,
                    match.start(),
                    match.group()
                        + " is a curly quote. Write ' around text, and \" around a name.");
              }
              return match.group(1) == null ? "$0" : " ";
            });
  }

  private static CommandException mistake(Path file, String text, int offset, String problem) {
    long line = text.chars().limit(offset).filter(c -> c == '\n').count() + 1;
    return CommandException.mistake("%s: line %d: %s".formatted(file, line, problem));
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
