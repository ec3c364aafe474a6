package io.kylinmr.postgres.type;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.primitives.Shorts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts between the text and the binary form of values. Numbers are big-endian. */
public final class BinaryValues {
  private static final LocalDateTime EPOCH = LocalDate.of(2000, 1, 1).atStartOfDay();
  private static final int NEGATIVE = 0x4000;

  /** A few bytes could otherwise stand for very many digits. A query takes no more than 38. */
  private static final int MAX_GROUPS = 25;

  /** A numeric is in base 10,000. */
  private static final int GROUP_DIGITS = 4;

  private static final Pattern ELEMENT =
      Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"|[^,{}]++", Pattern.DOTALL);

  private BinaryValues() {}

  public static byte[] encode(PgType type, String text) {
    if (type.element() != null) {
      return array(type.element(), text);
    }
    Object value = TextValues.parse(type, text, () -> ZoneOffset.UTC);
    try {
      return switch (type) {
        case BOOL -> new byte[] {(byte) ((Boolean) value ? 1 : 0)};
        case INT2 -> Shorts.toByteArray(Shorts.checkedCast((Long) value));
        case INT4 -> Ints.toByteArray(Ints.checkedCast((Long) value));
        case OID -> Ints.toByteArray(((Long) value).intValue());
        case INT8 -> Longs.toByteArray((Long) value);
        case FLOAT4 -> Ints.toByteArray(Float.floatToIntBits(((Double) value).floatValue()));
        case FLOAT8 -> Longs.toByteArray(Double.doubleToLongBits((Double) value));
        case NUMERIC -> numeric((BigDecimal) value);
        case DATE ->
            Ints.toByteArray((int) ChronoUnit.DAYS.between(EPOCH.toLocalDate(), (LocalDate) value));
        case TIME -> Longs.toByteArray(((LocalTime) value).toNanoOfDay() / 1000);
        case TIMESTAMP, TIMESTAMPTZ -> Longs.toByteArray(microsOf((LocalDateTime) value));
        case CHAR -> Arrays.copyOf(text.getBytes(UTF_8), 1);
        case TEXT, VARCHAR, BPCHAR, NAME, JSON, UNKNOWN -> text.getBytes(UTF_8);
        default -> throw hasNoBinaryForm(type);
      };
    } catch (IllegalArgumentException e) {
      throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(
          "%s does not fit the type %s. Cast it to a wider one.", text, type.sqlName());
    }
  }

  public static String decode(PgType type, ByteBuffer bytes) {
    try {
      String text = type.element() != null ? array(type.element(), bytes) : scalar(type, bytes);
      checkArgument(!bytes.hasRemaining());
      return text;
    } catch (BufferUnderflowException
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | DateTimeException
        | CharacterCodingException e) {
      throw SqlState.INVALID_BINARY_REPRESENTATION.error(
          "A parameter's bytes are no value of the type %s.", type.sqlName());
    }
  }

  private static String scalar(PgType type, ByteBuffer bytes) throws CharacterCodingException {
    return switch (type) {
      case BOOL -> bytes.get() == 0 ? "f" : "t";
      case INT2 -> Short.toString(bytes.getShort());
      case INT4 -> Integer.toString(bytes.getInt());
      case OID, REGCLASS, REGTYPE -> Integer.toUnsignedString(bytes.getInt());
      case INT8 -> Long.toString(bytes.getLong());
      case FLOAT4 -> Float.toString(bytes.getFloat());
      case FLOAT8 -> Double.toString(bytes.getDouble());
      case NUMERIC -> numeric(bytes).toPlainString();
      case DATE -> EPOCH.toLocalDate().plusDays(bytes.getInt()).toString();
      case TIME -> LocalTime.ofNanoOfDay(TimeUnit.MICROSECONDS.toNanos(bytes.getLong())).toString();
      case TIMESTAMP, TIMESTAMPTZ -> EPOCH.plus(bytes.getLong(), ChronoUnit.MICROS) + "Z";
      case TEXT, VARCHAR, BPCHAR, NAME, JSON, CHAR -> UTF_8.newDecoder().decode(bytes).toString();
      default -> throw hasNoBinaryForm(type);
    };
  }

  private static long microsOf(LocalDateTime moment) {
    Duration since = Duration.between(EPOCH, moment);
    return since.toSeconds() * 1_000_000 + since.toNanosPart() / 1000;
  }

  /** The count of groups, the first one's power of 10,000, the sign, the scale and the groups. */
  private static byte[] numeric(BigDecimal number) {
    int scale = Math.max(0, number.scale());
    int fraction = (scale + GROUP_DIGITS - 1) / GROUP_DIGITS;
    String digits = number.abs().setScale(fraction * GROUP_DIGITS).unscaledValue().toString();
    int groups = number.signum() == 0 ? 0 : (digits.length() + GROUP_DIGITS - 1) / GROUP_DIGITS;
    digits = Strings.padStart(digits, groups * GROUP_DIGITS, '0');
    ByteBuffer bytes =
        ByteBuffer.allocate((4 + groups) * Short.BYTES)
            .putShort((short) groups)
            .putShort((short) (groups == 0 ? 0 : groups - fraction - 1))
            .putShort((short) (number.signum() < 0 ? NEGATIVE : 0))
            .putShort((short) scale);
    for (int at = 0; bytes.hasRemaining(); at += GROUP_DIGITS) {
      bytes.putShort((short) Integer.parseInt(digits, at, at + GROUP_DIGITS, 10));
    }
    return bytes.array();
  }

  private static BigDecimal numeric(ByteBuffer bytes) {
    int groups = bytes.getChar();
    int weight = bytes.getShort();
    int sign = bytes.getChar();
    int scale = bytes.getChar();
    checkArgument(sign == 0 || sign == NEGATIVE);
    checkArgument(Ints.max(groups, Math.abs(weight), scale / GROUP_DIGITS) <= MAX_GROUPS);
    BigDecimal number = BigDecimal.ZERO;
    for (int i = 0; i < groups; i++) {
      number = number.add(BigDecimal.valueOf(bytes.getChar(), (i - weight) * GROUP_DIGITS));
    }
    return (sign == 0 ? number : number.negate()).setScale(scale, RoundingMode.DOWN);
  }

  /** Of one dimension: their count, whether any is NULL, the type, the size, the first index. */
  private static byte[] array(PgType element, String text) {
    List<byte @Nullable []> values = new ArrayList<>();
    for (Matcher item = ELEMENT.matcher(text); item.find(); ) {
      String plain =
          item.group(1) == null ? item.group() : item.group(1).replaceAll("(?s)\\\\(.)", "$1");
      values.add(item.group().equals("NULL") ? null : encode(element, plain));
    }
    ByteArrayDataOutput bytes = ByteStreams.newDataOutput();
    bytes.writeInt(values.isEmpty() ? 0 : 1);
    bytes.writeInt(values.contains(null) ? 1 : 0);
    bytes.writeInt(element.oid());
    if (!values.isEmpty()) {
      bytes.writeInt(values.size());
      bytes.writeInt(1);
    }
    for (byte[] value : values) {
      bytes.writeInt(value == null ? -1 : value.length);
      bytes.write(value == null ? new byte[0] : value);
    }
    return bytes.toByteArray();
  }

  private static String array(PgType element, ByteBuffer bytes) {
    int dimensions = bytes.getInt();
    checkArgument(dimensions == 0 || dimensions == 1);
    bytes.position(bytes.position() + 2 * Integer.BYTES);
    long size = dimensions == 0 ? 0 : bytes.getLong() >> Integer.SIZE;
    List<String> items = new ArrayList<>();
    while (items.size() < size) {
      int length = bytes.getInt();
      if (length == -1) {
        items.add("NULL");
      } else {
        String text = decode(element, bytes.slice(bytes.position(), length));
        items.add('"' + text.replaceAll("[\"\\\\]", "\\\\$0") + '"');
        bytes.position(bytes.position() + length);
      }
    }
    return "{" + String.join(",", items) + "}";
  }

  private static PgException hasNoBinaryForm(PgType type) {
    return SqlState.FEATURE_NOT_SUPPORTED.error(
        "The type %s has no binary form here. Use its text form.", type.sqlName());
  }
}
