package io.kylinmr.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;

/** A UTF-8 file of SQL or JSON that a user has named, without any byte-order mark. */
record TextFile(Path path, String text) {
  private static final int MAX_BYTES = 16 << 20;

  static TextFile read(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      throw CommandException.mistake("%s is a folder. Name a file.".formatted(path));
    }
    byte[] bytes;
    try (InputStream in = Files.newInputStream(path)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    }
    if (bytes.length > MAX_BYTES) {
      throw CommandException.mistake(
          "%s is over %s. Split it, or if it holds data, load that with import."
              .formatted(path, Units.size(MAX_BYTES)));
    }
    // Bytes that are not UTF-8 become NUL, of which UTF-16 is full already.
    String text =
        UTF_8
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .replaceWith("\0")
            .decode(ByteBuffer.wrap(bytes))
            .toString();
    TextFile file = new TextFile(path, text.replaceFirst("^\uFEFF", ""));
    int damage = file.text.indexOf('\0');
    if (damage >= 0) {
      throw file.mistakeAt(
          damage,
          "This is not UTF-8 text. Save the file as UTF-8, not as \"Unicode\" or \"ANSI\".");
    }
    return file;
  }

  CommandException mistakeAt(int offset, String problem) {
    long line = text.chars().limit(offset).filter(c -> c == '\n').count() + 1;
    return CommandException.mistake("%s: line %d: %s".formatted(path, line, problem));
  }
}
