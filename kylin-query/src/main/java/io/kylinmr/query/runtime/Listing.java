package io.kylinmr.query.runtime;

import java.util.HashSet;
import java.util.Set;

/** LISTAGG. Calcite's copies the whole text for each row, and with DISTINCT loses the order. */
public final class Listing implements Accumulators.Sized {
  private final StringBuilder text = new StringBuilder();
  private final Set<String> seen = new HashSet<>();
  private long seenBytes;
  private boolean started;

  public static Listing init() {
    return new Listing();
  }

  public static Listing add(Listing list, String value, String separator, boolean distinct) {
    if (!distinct || list.seen.add(value)) {
      String before = list.started ? separator : "";
      Meter.checkLength((long) list.text.length() + before.length() + value.length());
      list.text.append(before).append(value);
      list.started = true;
      list.seenBytes += distinct ? HeldRows.ENTRY_BYTES + QueryBudget.sizeOf(value) : 0;
    }
    return list;
  }

  public static String result(Listing list) {
    return list.text.toString();
  }

  @Override
  public long bytes() {
    return 128 + 2L * text.capacity() + seenBytes;
  }
}
