package io.kylinmr.imports;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * The fields of one record, and the lines on which it starts and ends.
 *
 * @param nulls the positions of the fields that are the marker for NULL, without quotes
 */
record CsvRow(long line, long lastLine, List<String> fields, BitSet nulls) {
  int width() {
    return fields.size();
  }

  boolean hasTypedValue() {
    return fields.stream().anyMatch(CsvRow::isTyped);
  }

  /** Whether a field is a number or a date. */
  static boolean isTyped(String field) {
    String text = field.strip();
    Amount amount = Amount.of(text);
    return Stream.of(Convention.values()).anyMatch(way -> way.read(text, amount, null) != null);
  }

  boolean hasNullMarker() {
    return nulls.stream().anyMatch(position -> !fields.get(position).isEmpty());
  }

  long filledFields() {
    return fields.stream().filter(field -> !field.isBlank()).count();
  }

  /** The width without the blank fields at the end. */
  int usedWidth() {
    int used = width();
    while (used > 0 && fields.get(used - 1).isBlank()) {
      used--;
    }
    return used;
  }

  List<String> asNames() {
    return fields.stream()
        .map(field -> field.equals(Cell.NULL) ? "" : Identifiers.of(field))
        .toList();
  }
}
