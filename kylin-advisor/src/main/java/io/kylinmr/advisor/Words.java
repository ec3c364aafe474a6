package io.kylinmr.advisor;

import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Figures and names as they stand in sentences. */
public final class Words {
  private static final List<String> SIZES = List.of("B", "KB", "MB", "GB", "TB", "PB");

  private Words() {}

  public static String count(double count) {
    return String.format(Locale.ROOT, "%,.0f", count);
  }

  public static String count(double count, String one, String many) {
    return count(count) + " " + (Math.round(count) == 1 ? one : many);
  }

  public static String size(double bytes) {
    int unit = 0;
    double value = bytes;
    for (; value >= 1024 && unit < SIZES.size() - 1; unit++) {
      value /= 1024;
    }
    return String.format(Locale.ROOT, unit == 0 ? "%,.0f %s" : "%,.1f %s", value, SIZES.get(unit));
  }

  public static String percent(double share) {
    return count(100 * share) + "%";
  }

  /** A, B and C. */
  public static String list(Collection<?> items) {
    List<String> names = items.stream().map(Object::toString).toList();
    int last = names.size() - 1;
    return last < 1
        ? String.join("", names)
        : String.join(", ", names.subList(0, last)) + " and " + names.get(last);
  }
}
