package io.kylinmr.source.hive.imports;

import java.util.List;
import java.util.stream.Stream;

/** The fields of one record, and the line on which it starts. */
record Row(long line, List<String> fields) {
  int width() {
    return fields.size();
  }

  long lastLine() {
    return line + (String.join(",", fields) + ",").lines().count() - 1;
  }

  /** Whether a field is a number or a date. */
  boolean hasTypedValue() {
    return fields.stream()
        .anyMatch(
            field ->
                Stream.of(Convention.values())
                    .anyMatch(way -> way.read(field.strip(), ImportOptions.DEFAULTS) != null));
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
