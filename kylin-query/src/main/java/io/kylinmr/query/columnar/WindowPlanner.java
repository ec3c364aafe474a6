package io.kylinmr.query.columnar;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowExclusion;
import org.jspecify.annotations.Nullable;

/** Turns a projection's window functions into a {@link Window} for each partitioning and order. */
final class WindowPlanner {
  private record Frame(List<Keys.Order> orders, int partitionKeys) {}

  private final Relation input;
  private final Rex rex;

  WindowPlanner(Relation input) {
    this.input = input;
    rex = input.rex();
  }

  /** Null unless each function ranks rows, or is a total of its whole partition. */
  @Nullable Relation project(List<RexNode> values) {
    Set<RexOver> all = new LinkedHashSet<>();
    replacing(
        values,
        over -> {
          all.add(over);
          return over;
        });
    Map<Frame, List<RexOver>> byFrame = new LinkedHashMap<>();
    for (RexOver over : all) {
      Frame frame = frameOf(over.getWindow());
      if (frame == null || over.isDistinct()) {
        return null;
      }
      byFrame.computeIfAbsent(frame, same -> new ArrayList<>()).add(over);
    }
    Operator rows = input.operator();
    Map<RexOver, RexNode> results = new HashMap<>();
    for (Map.Entry<Frame, List<RexOver>> window : byFrame.entrySet()) {
      List<Window.Call> calls = new ArrayList<>();
      for (RexOver over : window.getValue()) {
        int column = input.columns().size() + results.size();
        Window.Ranking ranking = rankingOf(over);
        AggregatePlanner.Summed sum =
            isWhole(over.getWindow())
                ? AggregatePlanner.summed(
                    over.getAggOperator(), over.getOperands(), over.getType(), rex)
                : null;
        if (ranking != null) {
          calls.add(ranking);
          results.put(over, new RexInputRef(column, over.getType()));
        } else if (sum != null) {
          calls.add(Window.overPartition(sum.total(), Expression.of(sum.value(), rex)));
          results.put(over, sum.result(column, rex));
        } else {
          return null;
        }
      }
      rows = new Window(rows, window.getKey().orders(), window.getKey().partitionKeys(), calls);
    }
    return new Relation(rows, replacing(values, over -> requireNonNull(results.get(over))), rex);
  }

  private static List<RexNode> replacing(List<RexNode> values, Function<RexOver, RexNode> result) {
    return new RexShuttle() {
      @Override
      public RexNode visitOver(RexOver over) {
        return result.apply(over);
      }
    }.apply(values);
  }

  private static @Nullable Frame frameOf(RexWindow window) {
    List<RexFieldCollation> keys = new ArrayList<>();
    window.partitionKeys.forEach(key -> keys.add(new RexFieldCollation(key, Set.of())));
    keys.addAll(window.orderKeys);
    List<Keys.Order> orders = new ArrayList<>();
    for (RexFieldCollation key : keys) {
      if (!(key.left instanceof RexInputRef column) || !Vectors.isOrdered(column.getType())) {
        return null;
      }
      boolean nullsFirst = key.getNullDirection() == RelFieldCollation.NullDirection.FIRST;
      orders.add(new Keys.Order(column.getIndex(), key.getDirection().isDescending(), nullsFirst));
    }
    return window.getExclude() == RexWindowExclusion.EXCLUDE_NO_OTHER
        ? new Frame(orders, window.partitionKeys.size())
        : null;
  }

  private static boolean isToLastPeer(RexWindow window) {
    return window.getLowerBound().isUnboundedPreceding()
        && !window.isRows()
        && window.getUpperBound().isCurrentRow();
  }

  private static boolean isWhole(RexWindow window) {
    return (isToLastPeer(window) && window.orderKeys.isEmpty())
        || (window.getLowerBound().isUnboundedPreceding()
            && window.getUpperBound().isUnboundedFollowing());
  }

  private static Window.@Nullable Ranking rankingOf(RexOver over) {
    return switch (over.getKind()) {
      case ROW_NUMBER -> Window.Ranking.ROW_NUMBER;
      case RANK -> Window.Ranking.RANK;
      case DENSE_RANK -> Window.Ranking.DENSE_RANK;
      case COUNT ->
          over.getOperands().isEmpty() && isToLastPeer(over.getWindow())
              ? Window.Ranking.ROWS_TO_LAST_PEER
              : null;
      default -> null;
    };
  }
}
