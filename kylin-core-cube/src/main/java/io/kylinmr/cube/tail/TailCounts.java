package io.kylinmr.cube.tail;

import io.kylinmr.cube.segment.Messages;
import io.kylinmr.cube.stored.BadMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What became of some messages.
 *
 * @param factRows those that could be read
 * @param rows those of them that passed the joins and the filter
 * @param droppedByJoin by the alias of each inner join
 * @param columnsWithNulls the identities of such flat columns
 * @param lastBad the last few of those that could not be read
 */
public record TailCounts(
    long factRows,
    long rows,
    Map<String, Long> droppedByJoin,
    Set<String> columnsWithNulls,
    Messages messages,
    List<BadMessage> lastBad) {
  public static final TailCounts NONE =
      new TailCounts(0, 0, Map.of(), Set.of(), Messages.NONE, List.of());

  /** The segment that the tail becomes keeps far more. */
  private static final int BAD_KEPT = 10;

  public TailCounts {
    lastBad = List.copyOf(lastBad.subList(Math.max(0, lastBad.size() - BAD_KEPT), lastBad.size()));
  }

  /** Those that could be read, and the bad ones. */
  public long allMessages() {
    return factRows + messages.bad();
  }

  public TailCounts plus(TailCounts later) {
    Map<String, Long> dropped = new HashMap<>(droppedByJoin);
    later.droppedByJoin.forEach((alias, count) -> dropped.merge(alias, count, Long::sum));
    Set<String> withNulls = new HashSet<>(columnsWithNulls);
    withNulls.addAll(later.columnsWithNulls);
    List<BadMessage> bad = new ArrayList<>(lastBad);
    bad.addAll(later.lastBad);
    return new TailCounts(
        factRows + later.factRows,
        rows + later.rows,
        dropped,
        withNulls,
        messages.plus(later.messages),
        bad);
  }
}
