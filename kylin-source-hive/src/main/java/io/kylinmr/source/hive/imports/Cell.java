package io.kylinmr.source.hive.imports;

import org.apache.commons.lang3.StringUtils;

/** A field's text and where it stands. */
record Cell(long line, String column, String text) {
  static final String NULL = "\\N";

  private static final int EXCERPT_LENGTH = 60;

  /** Whether the field is NULL in a column of any type. */
  boolean isNullMarker() {
    return text.equals(NULL);
  }

  /** Whether the field is NULL in a column that is not text. */
  boolean isMissing() {
    return text.isBlank() || text.strip().equals(NULL);
  }

  /** The end of a message that has named the file and the line. */
  String with(String remark) {
    String excerpt = StringUtils.abbreviate(text, EXCERPT_LENGTH).replaceAll("\\p{Cntrl}", "?");
    return "column %s: '%s' %s".formatted(column, excerpt, remark);
  }
}
