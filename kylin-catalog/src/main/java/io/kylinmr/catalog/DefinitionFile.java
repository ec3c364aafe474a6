package io.kylinmr.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.kylinmr.metadata.error.InvalidInputException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/**
 * A JSON file that defines a project, a table, a model or a cube.
 *
 * @param path how errors name it; its last folder and its name may hint at its kind and project
 * @param text without a byte-order mark
 */
public record DefinitionFile(String path, String text) {
  public DefinitionFile {
    text = text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  public static DefinitionFile decode(String path, byte[] bytes) {
    ByteBuffer unread = ByteBuffer.wrap(bytes);
    try {
      String text = UTF_8.newDecoder().decode(unread).toString();
      // UTF-16 without a byte-order mark passes for UTF-8, with a NUL beside each letter.
      if (text.indexOf(0) < 0) {
        return new DefinitionFile(path, text);
      }
      throw notUtf8(path, text.substring(0, text.indexOf(0)));
    } catch (CharacterCodingException e) {
      throw notUtf8(path, new String(bytes, 0, unread.position(), UTF_8));
    }
  }

  private static InvalidInputException notUtf8(String path, String readable) {
    return new InvalidInputException(
        "%s: line %d: This is not UTF-8 text. Save the file as UTF-8, not as \"Unicode\" or \"ANSI\"."
            .formatted(path, CharMatcher.is('\n').countIn(readable) + 1));
  }
}
