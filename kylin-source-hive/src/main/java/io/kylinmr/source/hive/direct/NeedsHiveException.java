package io.kylinmr.source.hive.direct;

import java.util.Locale;

/** Says why a table cannot be read directly and must go through Hive. It is not an error. */
public final class NeedsHiveException extends Exception {
  private static final long serialVersionUID = 1;

  NeedsHiveException(String reason) {
    super(reason);
  }

  public static void unless(boolean condition, String reason, Object... subjects)
      throws NeedsHiveException {
    if (!condition) {
      throw new NeedsHiveException(String.format(Locale.ROOT, reason, subjects));
    }
  }
}
