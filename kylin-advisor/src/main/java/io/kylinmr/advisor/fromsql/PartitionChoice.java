package io.kylinmr.advisor.fromsql;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.QueryPart;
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
  private static final String DASHED = "yyyy-MM-dd";
  private static final String DIGITS = "yyyyMMdd";
  private static final Pattern DATE = Pattern.compile("(19|20)\\d\\d(-?)\\d\\d\\2\\d\\d");

  /** Of the fact table's dates, the one that most queries filter on, or else read. */
  static Optional<PartitionChoice> of(Model model, List<QueryPart.Needs> needs, RowSample sample) {
    return model.fact().columns().stream()
        .map(column -> Sampler.column(model.fact(), column.name()))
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
   * What to tell the user. It is theirs to set: a build by date passes over corrected and future
   * rows, and no data shows whether there will be any.
   */
  String proposal(Model model) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("partition_date_column", column.toString())
            .put("partition_date_format", format);
    return "Each build of model %s reads all rows. To build by date, give it \"partition_desc\": %s before the first. A build then adds only the new days before today, and `refresh --stale` takes in changes to earlier ones."
        .formatted(model.name(), json);
  }
}
