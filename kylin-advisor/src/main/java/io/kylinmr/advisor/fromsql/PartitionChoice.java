package io.kylinmr.advisor.fromsql;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.QueryPart;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The column by which a new model could be built a range at a time.
 *
 * @param format of its values, where they are text or numbers
 */
record PartitionChoice(ColumnRef column, String format) {
  /** A smaller table is built again whole in seconds, which also takes in every correction. */
  static final double WORTH_PARTITIONING = 100_000;

  private static final String DASHED = "yyyy-MM-dd";
  private static final String DIGITS = "yyyyMMdd";
  private static final Pattern DATE = Pattern.compile("(19|20)\\d\\d(-?)\\d\\d\\2\\d\\d");
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
  private static final long FIRST_TIME = LocalDate.of(1, 1, 1).toEpochDay() * DAY_MILLIS;

  /** Of the fact table's dates, the one that most queries filter on, or else read. */
  static Optional<PartitionChoice> of(Model model, List<QueryPart.Needs> needs, RowSample sample) {
    return model.fact().columns().stream()
        .map(column -> TableSamples.column(model.fact(), column.name()))
        .flatMap(
            column -> formatOf(column, sample).map(it -> new PartitionChoice(column, it)).stream())
        .max(
            Comparator.<PartitionChoice>comparingLong(
                    choice -> choice.countIn(needs, QueryPart.Needs::filtered))
                .thenComparingLong(choice -> choice.countIn(needs, QueryPart.Needs::columns)));
  }

  private long countIn(
      List<QueryPart.Needs> needs, Function<QueryPart.Needs, Set<ColumnRef>> columns) {
    return needs.stream().map(columns).filter(some -> some.contains(column)).count();
  }

  private static Optional<String> formatOf(ColumnRef column, RowSample sample) {
    DataType type = column.type();
    if (type.kind() == DataType.Kind.DATE || type.kind() == DataType.Kind.TIMESTAMP) {
      return Optional.of(DASHED);
    } else if (!sample.columns().contains(column) || !(type.isText() || type.isInteger())) {
      return Optional.empty();
    }
    List<Optional<String>> formats =
        sample.column(column).values().stream()
            .filter(Objects::nonNull)
            .map(value -> formatOf(String.valueOf(value)))
            .distinct()
            .limit(2)
            .toList();
    return formats.size() == 1 ? formats.get(0) : Optional.empty();
  }

  private static Optional<String> formatOf(String value) {
    try {
      LocalDate.parse(value.replace("-", ""), DateTimeFormatter.BASIC_ISO_DATE);
      return Optional.of(value.contains("-") ? DASHED : DIGITS)
          .filter(format -> DATE.matcher(value).matches());
    } catch (DateTimeParseException noDate) {
      return Optional.empty();
    }
  }

  /**
   * Writes it into the model_desc where that pays, and where a plain build, which runs from 1970 up
   * to today, still takes every row. Returns what to tell the user.
   */
  String propose(Model model, ObjectNode modelDesc, RowSample sample, Sampler sampler, Clock clock)
      throws IOException, InterruptedException {
    ObjectNode json =
        modelDesc
            .objectNode()
            .put("partition_date_column", column.toString())
            .put("partition_date_format", format);
    Model dated =
        new Model(
            model.name(),
            model.factAlias(),
            model.fact(),
            List.of(),
            "",
            false,
            new Partitioning(List.of(column), format, null, ""));
    long today = Math.floorDiv(clock.millis(), DAY_MILLIS) * DAY_MILLIS;
    String obstacle;
    if (sample.sourceRows() < WORTH_PARTITIONING) {
      obstacle = "its table is small";
    } else if (!sample.columns().contains(column)) {
      obstacle = "no query reads a date";
    } else if (sampler.hasRows(dated, new TimeRange(today, Long.MAX_VALUE))
        || sampler.hasRows(dated, new TimeRange(FIRST_TIME, 0))) {
      obstacle = "a build by date would leave out its rows from today on, or from before 1970";
    } else {
      modelDesc.set("partition_desc", json);
      return "Model %s is partitioned by %s. The first build takes all rows, and each later one the days since. `refresh --stale` takes in changes to earlier days."
          .formatted(model.name(), column);
    }
    return "Each build of model %s reads all rows, since %s. To build by date, give it \"partition_desc\": %s before the first."
        .formatted(model.name(), obstacle, json);
  }
}
