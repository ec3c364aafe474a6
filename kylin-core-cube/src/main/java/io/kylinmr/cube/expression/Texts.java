package io.kylinmr.cube.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.type.ColumnVector;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The kernels for text. They count an emoji as one character. */
final class Texts {
  /** The most that a value may grow to, as a build takes no longer one. */
  private static final int MOST_BYTES = 1 << 20;

  private Texts() {}

  static IntPredicate of(Formula formula, List<ColumnVector> in, ColumnVector out, TextBuffer to) {
    ColumnVector first = in.get(0);
    TextCursor text = new TextCursor(first);
    return switch (formula.operator()) {
      case LENGTH ->
          row -> {
            int start = first.start()[row];
            out.low()[row] = characters(first.bytes()[row], start, start + first.length()[row]);
            return true;
          };
      case POSITION -> position(text, new TextCursor(in.get(1)), out);
      case UPPER -> row -> changeCase(text.at(row), true, row, to);
      case LOWER -> row -> changeCase(text.at(row), false, row, to);
      case LTRIM -> row -> to.share(row, text.at(row).trimStart().bytes, text.start, text.end);
      case RTRIM -> row -> to.share(row, text.at(row).trimEnd().bytes, text.start, text.end);
      case CONCAT -> concat(in.stream().map(TextCursor::new).toArray(TextCursor[]::new), to);
      case REPLACE -> replace(text, formula.constants(), to);
      case SPLIT_PART -> splitPart(text, formula.constants().get(0), in.get(1).low(), to);
      case PAD -> pad(text, in.get(1).low(), formula.constants(), to);
      case SUBSTRING -> substring(text, in, to);
      default -> throw new IllegalArgumentException(formula.operator() + " takes no text");
    };
  }

  static IntPredicate finds(String regex, ColumnVector values) {
    TextCursor text = new TextCursor(values);
    Matcher matcher = Pattern.compile(regex).matcher("");
    return row -> matcher.reset(text.at(row).toString()).find();
  }

  private static int characters(byte[] bytes, int start, int end) {
    int count = 0;
    for (int at = start; at < end; at++) {
      count += TextCursor.startsCharacter(bytes[at]) ? 1 : 0;
    }
    return count;
  }

  private static IntPredicate position(TextCursor part, TextCursor text, ColumnVector out) {
    return row -> {
      part.at(row);
      int at = text.at(row).find(part.bytes, part.start, part.end, text.start);
      out.low()[row] = at < 0 ? 0 : characters(text.bytes, text.start, at) + 1;
      return true;
    };
  }

  private static boolean changeCase(TextCursor text, boolean upper, int row, TextBuffer to) {
    int from = upper ? 'a' : 'A';
    int shift = upper ? 'A' - 'a' : 'a' - 'A';
    to.begin(row, text.end - text.start);
    for (int at = text.start; at < text.end; at++) {
      byte letter = text.bytes[at];
      if (letter < 0) {
        String whole = text.toString();
        return to.share(
            row, upper ? whole.toUpperCase(Locale.ROOT) : whole.toLowerCase(Locale.ROOT));
      }
      to.add(letter >= from && letter <= from + 'z' - 'a' ? letter + shift : letter);
    }
    return true;
  }

  private static IntPredicate concat(TextCursor[] parts, TextBuffer to) {
    return row -> {
      int length = 0;
      for (TextCursor part : parts) {
        length += part.at(row).end - part.start;
      }
      to.begin(row, length);
      for (TextCursor part : parts) {
        to.add(part.bytes, part.start, part.end);
      }
      return true;
    };
  }

  private static IntPredicate replace(TextCursor text, List<String> constants, TextBuffer to) {
    byte[] part = constants.get(0).getBytes(UTF_8);
    byte[] by = constants.get(1).getBytes(UTF_8);
    return row -> {
      int done = text.at(row).start;
      long growth =
          by.length > part.length ? (long) count(text, part) * (by.length - part.length) : 0;
      if (growth > 0 && text.end - done + growth > MOST_BYTES) {
        return false;
      }
      to.begin(row, text.end - done + (int) growth);
      for (int at; part.length > 0 && (at = text.find(part, 0, part.length, done)) >= 0; ) {
        to.add(text.bytes, done, at);
        to.add(by, 0, by.length);
        done = at + part.length;
      }
      to.add(text.bytes, done, text.end);
      return true;
    };
  }

  /** It cuts a text that is too long. */
  private static IntPredicate pad(
      TextCursor text, long[] lengths, List<String> constants, TextBuffer to) {
    int[] fill = constants.get(0).codePoints().toArray();
    boolean onLeft = Boolean.parseBoolean(constants.get(1));
    return row -> {
      long missing =
          Math.max(0, lengths[row]) - characters(text.at(row).bytes, text.start, text.end);
      if (missing <= 0 || fill.length == 0) {
        return to.share(row, text.bytes, text.start, text.skip(text.start, lengths[row]));
      } else if (missing > MOST_BYTES) {
        return false;
      }
      StringBuilder padding = new StringBuilder();
      for (int place = 0; place < missing; place++) {
        padding.appendCodePoint(fill[place % fill.length]);
      }
      return to.share(row, onLeft ? padding.toString() + text : text.toString() + padding);
    };
  }

  private static int count(TextCursor text, byte[] part) {
    int count = 0;
    for (int at = text.start;
        part.length > 0 && (at = text.find(part, 0, part.length, at)) >= 0;
        at += part.length) {
      count++;
    }
    return count;
  }

  private static IntPredicate splitPart(
      TextCursor text, String delimiter, long[] places, TextBuffer to) {
    byte[] mark = delimiter.getBytes(UTF_8);
    return row -> {
      int parts = count(text.at(row), mark) + 1;
      long place = places[row] < 0 ? parts + places[row] + 1 : places[row];
      if (place < 1 || place > parts) {
        return to.share(row, text.bytes, text.start, text.start);
      }
      int start = text.start;
      for (int passed = 1; passed < place; passed++) {
        start = text.find(mark, 0, mark.length, start) + mark.length;
      }
      return to.share(
          row,
          text.bytes,
          start,
          place == parts ? text.end : text.find(mark, 0, mark.length, start));
    };
  }

  /** Positions before the first count towards the length. It fails on a negative length. */
  private static IntPredicate substring(TextCursor text, List<ColumnVector> in, TextBuffer to) {
    long[] firsts = in.get(1).low();
    long[] lengths = in.get(in.size() - 1).low();
    boolean toEnd = in.size() == 2;
    return row -> {
      if (!toEnd && lengths[row] < 0) {
        return false;
      }
      long first = firsts[row];
      int start = text.at(row).skip(text.start, Math.max(first, 1) - 1);
      long kept = first >= 1 ? lengths[row] : Math.max(lengths[row] + first, 1) - 1;
      return to.share(row, text.bytes, start, toEnd ? text.end : text.skip(start, kept));
    };
  }
}
