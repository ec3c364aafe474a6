package io.kylinmr.postgres.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.postgres.type.SqlState;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Collects messages for a client. */
public final class MessageBuffer {
  private static final int INITIAL_BYTES = 1024;
  private static final int KEPT_BYTES = 1 << 17;

  private ByteBuffer buffer = ByteBuffer.allocate(INITIAL_BYTES);
  private int start;

  public MessageBuffer begin(char type) {
    start = letter(type).size();
    return int32(0);
  }

  public void end() {
    buffer.putInt(start, size() - start);
  }

  public MessageBuffer letter(char letter) {
    room(1).put((byte) letter);
    return this;
  }

  public MessageBuffer int16(int number) {
    room(Short.BYTES).putShort((short) number);
    return this;
  }

  public MessageBuffer int32(int number) {
    room(Integer.BYTES).putInt(number);
    return this;
  }

  public MessageBuffer string(String text) {
    return text(text.replace('\0', ' ')).letter('\0');
  }

  /** With neither a length nor an end. */
  public MessageBuffer text(String text) {
    return bytes(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  public MessageBuffer value(byte @Nullable [] value) {
    if (value == null) {
      return int32(-1);
    }
    room(Integer.BYTES + value.length).putInt(value.length).put(value);
    return this;
  }

  public MessageBuffer bytes(ByteBuffer bytes) {
    room(bytes.remaining()).put(bytes);
    return this;
  }

  /** An ErrorResponse or a NoticeResponse. {@code position} counts from 1, and 0 is none. */
  public void report(String severity, SqlState state, String message, int position) {
    begin(severity.equals("ERROR") || severity.equals("FATAL") ? 'E' : 'N');
    letter('S').string(severity).letter('V').string(severity);
    letter('C').string(state.code()).letter('M').string(message);
    if (state == SqlState.STALE_STATEMENT) {
      // Drivers prepare the statement again when they see this routine's name.
      letter('R').string("RevalidateCachedQuery");
    }
    if (position > 0) {
      letter('P').string(Integer.toString(position));
    }
    letter('\0').end();
  }

  public int size() {
    return buffer.position();
  }

  /** Gives what was collected, and starts anew. */
  public byte[] take() {
    byte[] bytes = Arrays.copyOf(buffer.array(), size());
    buffer = buffer.capacity() > KEPT_BYTES ? ByteBuffer.allocate(INITIAL_BYTES) : buffer.clear();
    return bytes;
  }

  private ByteBuffer room(int more) {
    if (buffer.remaining() < more) {
      buffer = ByteBuffer.allocate(Math.max(2 * size(), size() + more)).put(buffer.flip());
    }
    return buffer;
  }
}
