package io.kylinmr.query.runtime;

import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The exact percentile of weighted values. It keeps them all, doubles without boxes, and finds one
 * by quickselect, in linear time.
 */
public final class Percentile implements Accumulators.Sized {
  private static final int STEPS_BETWEEN_CHECKS = 1 << 16;

  /** Only one of these two is used. */
  private double[] numbers = {};

  private Object[] objects = {};

  /** Empty while every weight is 1. */
  private long[] weights = {};

  private int size;
  private long total;
  private long objectBytes;
  private double fraction;
  private boolean descending;
  private boolean discrete;

  public static Percentile init() {
    return new Percentile();
  }

  /** Unless it is {@code discrete}, the values are doubles. */
  public static Percentile add(
      Percentile state,
      Object value,
      long weight,
      double fraction,
      boolean descending,
      boolean discrete) {
    if (!(fraction >= 0 && fraction <= 1) || (state.size > 0 && fraction != state.fraction)) {
      throw new InvalidQueryException(
          Kind.OUT_OF_RANGE,
          "A percentile was given the fraction %s. Give each group one, from 0 to 1."
              .formatted(fraction),
          null);
    }
    state.fraction = fraction;
    state.descending = descending;
    state.discrete = discrete;
    state.keep(value, weight);
    return state;
  }

  private void keep(Object value, long weight) {
    int grown = size + size / 2 + 4;
    if (value instanceof Double number) {
      numbers = size < numbers.length ? numbers : Arrays.copyOf(numbers, grown);
      numbers[size] = number;
    } else {
      objects = size < objects.length ? objects : Arrays.copyOf(objects, grown);
      objects[size] = value;
      objectBytes += QueryBudget.sizeOf(value);
    }
    if (weights.length == 0 && weight != 1) {
      weights = new long[grown];
      Arrays.fill(weights, 1);
    }
    if (weights.length > 0) {
      weights = size < weights.length ? weights : Arrays.copyOf(weights, grown);
      weights[size] = weight;
    }
    size++;
    total += weight;
  }

  public static @Nullable Object result(Percentile state) {
    if (state.total == 0) {
      return null;
    } else if (state.discrete) {
      return state.select(Math.max(0, (long) Math.ceil(state.fraction * state.total) - 1));
    }
    double place = state.fraction * (state.total - 1);
    long below = (long) place;
    double first = (Double) state.select(below);
    return place == below
        ? first
        : first + (place - below) * ((Double) state.select(below + 1) - first);
  }

  /** The value of the row that has so many before it. */
  private Object select(long rank) {
    long skipped = descending ? total - 1 - rank : rank;
    int start = 0;
    int end = size;
    while (true) {
      int chosen = ThreadLocalRandom.current().nextInt(start, end);
      Object pivot = numbers.length > 0 ? numbers[chosen] : objects[chosen];
      // Smaller values end up before less, and larger ones from more on.
      int less = start;
      int more = end;
      long smaller = 0;
      long equal = 0;
      for (int at = start, steps = 0; at < more; steps++) {
        if (steps % STEPS_BETWEEN_CHECKS == 0 && Thread.currentThread().isInterrupted()) {
          throw new CancellationException();
        }
        int order = compare(at, pivot);
        long weight = weights.length > 0 ? weights[at] : 1;
        if (order < 0) {
          smaller += weight;
          swap(at++, less++);
        } else if (order > 0) {
          swap(at, --more);
        } else {
          equal += weight;
          at++;
        }
      }
      if (skipped < smaller) {
        end = less;
      } else if (skipped < smaller + equal) {
        return pivot;
      } else {
        skipped -= smaller + equal;
        start = more;
      }
    }
  }

  @SuppressWarnings("unchecked")
  private int compare(int at, Object pivot) {
    return numbers.length > 0
        ? Double.compare(numbers[at], (Double) pivot)
        : ((Comparable<Object>) objects[at]).compareTo(pivot);
  }

  private void swap(int one, int other) {
    if (numbers.length > 0) {
      double number = numbers[one];
      numbers[one] = numbers[other];
      numbers[other] = number;
    } else {
      Object object = objects[one];
      objects[one] = objects[other];
      objects[other] = object;
    }
    if (weights.length > 0) {
      long weight = weights[one];
      weights[one] = weights[other];
      weights[other] = weight;
    }
  }

  @Override
  public long bytes() {
    return 112 + 8L * numbers.length + 4L * objects.length + 8L * weights.length + objectBytes;
  }
}
