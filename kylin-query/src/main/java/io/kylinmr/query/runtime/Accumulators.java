package io.kylinmr.query.runtime;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.adapter.enumerable.LazyAggregateLambdaFactory.LazySource;
import org.apache.calcite.linq4j.function.Function2;
import org.jspecify.annotations.Nullable;

/**
 * Adds rows to an aggregate's groups, and counts how they grow. Calcite generates a class for the
 * groups, with a public field for each function's state.
 */
final class Accumulators {
  private static final int FIELD_BYTES = 8;

  /** The state of a function of ours, which counts its own memory. */
  interface Sized {
    long bytes();
  }

  private final Function2<Object, @Nullable Object, Object> adder;
  private final HeldRows held;
  private final List<Field> growing;
  private final long fixedBytes;

  /** {@code sample} is any one group. */
  Accumulators(Object sample, Function2<Object, @Nullable Object, Object> adder, HeldRows held) {
    this.adder = adder;
    this.held = held;
    List<Field> fields =
        Stream.of(sample.getClass().getFields())
            .filter(field -> !Modifier.isStatic(field.getModifiers()))
            .toList();
    List<Field> boxed = fields.stream().filter(field -> !field.getType().isPrimitive()).toList();
    growing =
        boxed.stream().filter(field -> !Number.class.isAssignableFrom(field.getType())).toList();
    fixedBytes = FIELD_BYTES * (2L + fields.size()) + (long) HeldRows.ENTRY_BYTES * boxed.size();
  }

  /** Counts a new group. */
  Object start(@Nullable Object key, Object group) {
    held.add(key);
    held.addBytes(fixedBytes + bytesOf(group));
    return group;
  }

  void add(Object group, @Nullable Object row) {
    long bytes = bytesOf(group);
    long entries = entriesOf(group);
    adder.apply(group, row);
    long added = entriesOf(group) - entries;
    held.addBytes(bytesOf(group) - bytes + added * HeldRows.ENTRY_BYTES);
    // Under WITHIN GROUP, a group keeps its rows. New entries hold no more than the row's values.
    if (added > 0 || group instanceof LazySource) {
      held.addBytes(FIELD_BYTES + QueryBudget.sizeOf(row));
    }
  }

  private long entriesOf(Object group) {
    long entries = 0;
    for (Field field : growing) {
      entries += Math.max(0, entriesIn(read(field, group)));
    }
    return entries;
  }

  private long bytesOf(Object group) {
    long bytes = 0;
    for (Field field : growing) {
      Object state = read(field, group);
      if (state instanceof Sized sized) {
        bytes += sized.bytes();
      } else {
        bytes += entriesIn(state) < 0 ? QueryBudget.sizeOf(state) : 2 * HeldRows.ENTRY_BYTES;
      }
    }
    return bytes;
  }

  /** Negative for a state that is one value. */
  private static int entriesIn(@Nullable Object state) {
    if (state instanceof Collection<?> values) {
      return values.size();
    } else if (state instanceof Map<?, ?> counts) {
      return counts.size();
    }
    return -1;
  }

  private static @Nullable Object read(Field field, Object group) {
    try {
      return field.get(group);
    } catch (IllegalAccessException e) {
      throw new LinkageError("A generated class has hidden its state", e);
    }
  }
}
