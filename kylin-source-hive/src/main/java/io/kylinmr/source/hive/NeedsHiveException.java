package io.kylinmr.source.hive;

import java.util.Locale;

/** Says why only Hive is sure to read a table rightly. Nothing is wrong with the table. */
final class NeedsHiveException extends Exception {
  private static final long serialVersionUID = 1;

  NeedsHiveException(String reason) {
    super(reason);
  }

  static void unless(boolean condition, String reason, Object... subjects)
      throws NeedsHiveException {
    if (!condition) {
      throw new NeedsHiveException(String.format(Locale.ROOT, reason, subjects));
    }
  }
}
