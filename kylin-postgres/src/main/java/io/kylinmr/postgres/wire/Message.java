package io.kylinmr.postgres.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.SqlState;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** The fields of a client's message, which are read in order. */
public record Message(char type, ByteBuffer body) {
  /** Refuses what is not UTF-8, which would otherwise be compared as some other text. */
  public static String textOf(ByteBuffer bytes) {
    try {
      return UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw SqlState.CHARACTER_NOT_IN_REPERTOIRE.error(
          "The client sent text that is not UTF-8. Set its encoding to UTF8.");
    }
  }

  public char letter() {
    return (char) bytes(1).get();
  }

  /** Two bytes without a sign. */
  public int int16() {
    return bytes(Short.BYTES).getChar();
  }

  public int int32() {
    return bytes(Integer.BYTES).getInt();
  }

  /** Text that a zero byte ends. */
  public String string() {
    int end = body.position();
    while (end < body.limit() && body.get(end) != 0) {
      end++;
    }
    ByteBuffer text = bytes(end - body.position());
    bytes(1);
    return textOf(text);
  }

  /** A length and that many bytes; null for the length -1. */
  public @Nullable ByteBuffer value() {
    int length = int32();
    return length == -1 ? null : bytes(length);
  }

  public ByteBuffer bytes(int count) {
    if (count < 0 || count > body.remaining()) {
      throw damaged();
    }
    ByteBuffer part = body.slice(body.position(), count);
    body.position(body.position() + count);
    return part;
  }

  public void checkIsAtEnd() {
    if (body.hasRemaining()) {
      throw damaged();
    }
  }

  public PgException damaged() {
    return SqlState.PROTOCOL_VIOLATION.error(
        "The client sent a message of type %d that the protocol does not allow here.", (int) type);
  }
}
