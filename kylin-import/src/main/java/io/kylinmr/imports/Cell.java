package io.kylinmr.imports;

import org.apache.commons.lang3.StringUtils;

/**
 * A field's text and where it stands.
 *
 * @param isNull whether the field is NULL in a column of any type
 */
record Cell(long line, String column, String text, boolean isNull) {
  static final String NULL = "\\N";

  private static final int EXCERPT_LENGTH = 60;

  /** Whether the field is NULL in a column that is not text, where quotes make no difference. */
  boolean isMissing(FileOptions options) {
    return text.isBlank() || text.strip().equals(options.nullMarker());
  }

  /** The end of a message that has named the file and the line. */
  String with(String remark) {
    return "column %s: %s %s".formatted(column, excerpt(), remark);
  }

  /** In quotes. */
  String excerpt() {
    return "'" + StringUtils.abbreviate(text, EXCERPT_LENGTH).replaceAll("\\p{Cntrl}", "?") + "'";
  }
}
