package io.kylinmr.metadata.filter;

import com.google.common.primitives.Longs;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimePattern;
import io.kylinmr.metadata.model.TimeRange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A model's filter.
 *
 * @param conditions what it joins with AND; none for an empty filter
 */
public record Filter(List<Expression> conditions) {
  private static final int MAX_CHARACTERS = 1_000_000;

  /** Stands for all time, in bounds that every format can show and a filter can still add to. */
  private static final TimeRange ALL_TIME =
      new TimeRange(
          Instant.parse("1000-01-01T00:00:00Z").toEpochMilli(),
          Instant.parse("9000-01-01T00:00:00Z").toEpochMilli());

  public Filter {
    conditions = List.copyOf(conditions);
  }

  /** The filter for all time. Throws an InvalidInputException if it cannot be read. */
  public static Filter of(Model model) {
    return of(model, ALL_TIME);
  }

  /** The filter with a segment's bounds in place of its variables. */
  public static Filter of(Model model, Extent extent) {
    String text = model.filter();
    if (text.isBlank()) {
      return new Filter(List.of());
    } else if (text.length() > MAX_CHARACTERS) {
      throw refusal(
          model, "is longer than %d characters. Put it in a view.".formatted(MAX_CHARACTERS));
    }
    text = textOf(model, extent);
    if (text.contains("${")) {
      throw refusal(
          model,
          "uses a variable. Only ${START_DATE} and ${END_DATE} exist, and only in a model with a partition column.");
    }
    try {
      List<Expression> conditions = conjuncts(FilterParser.parse(model, text)).toList();
      if (conditions.stream().anyMatch(condition -> condition.type() != Family.BOOLEAN)) {
        throw new InvalidInputException("has a value where a condition belongs. Compare it.");
      }
      return new Filter(conditions);
    } catch (InvalidInputException e) {
      throw refusal(model, String.valueOf(e.getMessage()));
    }
  }

  /** The filter as it was written, with a segment's bounds in place of its variables. */
  public static String textOf(Model model, Extent extent) {
    Partitioning partitioning = model.partitioning();
    TimeRange range = extent.time().orElse(ALL_TIME);
    return partitioning == null || !hasVariables(model)
        ? model.filter()
        : model
            .filter()
            .replace("${START_DATE}", bound(partitioning, range.start()))
            .replace("${END_DATE}", bound(partitioning, range.end()));
  }

  /** Empty for a faulty filter, which an earlier release may have stored. */
  public static Optional<Filter> ifReadable(Model model) {
    try {
      return Optional.of(of(model));
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }

  /** Equal for filters that differ only in spelling, or in the width of their columns. */
  public static List<String> meaningOf(Model model) {
    if (ifReadable(model).isEmpty()) {
      return List.of(model.filter());
    }
    List<String> meaning =
        new ArrayList<>(hasVariables(model) ? List.of(model.filter()) : List.of());
    for (Expression condition : of(model).conditions()) {
      meaning.add(condition.show());
      for (Expression part : condition.parts()) {
        if (part instanceof Expression.Call call && call.name().equals("/")) {
          meaning.add(call.type().name());
        }
      }
    }
    return List.copyOf(meaning);
  }

  /** Whether it differs from segment to segment. */
  public static boolean hasVariables(Model model) {
    return model.filter().contains("${");
  }

  /**
   * An error about the filter. {@code reason} completes "The filter_condition of model 'm' ...".
   */
  public static InvalidInputException refusal(Model model, String reason) {
    return new InvalidInputException(
        "The filter_condition of model '%s' %s".formatted(model.name(), reason));
  }

  public static InvalidInputException failedOnRow(Model model) {
    return refusal(
        model,
        "failed on a row, as it would in a query: an overflow, a division by zero, or text that is no number or date. Guard against that with CASE, or mend the row.");
  }

  public List<ColumnRef> columns() {
    return conditions.stream().flatMap(each -> each.columns().stream()).distinct().toList();
  }

  private static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof Expression.Call call && call.name().equals("AND")
        ? call.operands().stream().flatMap(Filter::conjuncts)
        : Stream.of(condition);
  }

  private static String bound(Partitioning partitioning, long time) {
    long millis = Longs.constrainToRange(time, ALL_TIME.start(), ALL_TIME.end());
    return partitioning.dateFormat().isBlank()
        ? Long.toString(millis)
        : new TimePattern(partitioning.dateFormat()).format(PartitionTime.dateTime(millis));
  }
}
