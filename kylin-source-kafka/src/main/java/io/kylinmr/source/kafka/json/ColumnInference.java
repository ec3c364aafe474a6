package io.kylinmr.source.kafka.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.MessageFormat;
import io.kylinmr.metadata.table.MessageFormat.DerivedTime;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.Topics;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Works out a table's columns from some messages. Later ones may be larger, so types are wide. */
public final class ColumnInference {
  private static final int MOST_COLUMNS = 500;
  private static final int MOST_LEFT_OUT_NAMED = 10;
  private static final int MOST_NAME_LENGTH = 200;
  private static final int USUAL_SCALE = 4;
  private static final int LARGEST_SCALE = 8;
  private static final int FEWEST_TIME_DIGITS = 9;

  /** As a count, 20240229 or 20240229131500 would be a time, but in another century. */
  private static final Pattern DATE_IN_DIGITS =
      Pattern.compile("20\\d\\d(0[1-9]|1[0-2])[0-3]\\d(\\d{4}|\\d{6}|\\d{9})?");

  private static final Pattern CODE = Pattern.compile("\\+|0\\d");
  private static final DataType TEXT = DataType.parse("varchar");
  private static final DataType DATE = DataType.of(DataType.Kind.DATE);
  private static final DataType TIMESTAMP = DataType.of(DataType.Kind.TIMESTAMP);
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  /** What a field's values were. Each count is of those that are not null. */
  private static final class Values {
    int all;
    int flags;
    int numbers;
    int quotedNumbers;
    int dates;
    int times;
    int eventTimes;
    boolean fractions;
    int scale;
    int integerDigits;
    String example = "";
    String noNumber = "";
    String noTime = "";
    final Multiset<TimeUnit> units = EnumMultiset.create(TimeUnit.class);
  }

  private final Topic topic;
  private final MessageFormat format;
  private final List<List<String>> timePaths;
  private final TimeReader isoTimes;
  private final TimeReader eventTimes;
  private final JsonScanner scanner = new JsonScanner(new Field(null, ""));
  private final Map<List<String>, Values> fields = new LinkedHashMap<>();
  private final Set<String> leftOut = new LinkedHashSet<>();
  private String twin = "";
  private int good;
  private int bad;

  public ColumnInference(Topic topic, ZoneId zone) {
    this.topic = topic;
    format = topic.format();
    timePaths = format.pathsOf(format.timeField());
    isoTimes = new TimeReader(zone, "", TimeUnit.MILLISECONDS);

    eventTimes = new TimeReader(zone, format.timePattern(), format.timeUnit());
  }

  public void add(byte[] message, int start, int length) {
    try {
      scanner.scan(message, start, length);
      add(List.of(), JSON.readTree(message, start, length));
      good++;
    } catch (BadMessageException | IOException | NumberFormatException e) {
      bad++;
    }
  }

  private void add(List<String> path, JsonNode value) {
    if (value.isObject()) {
      Set<String> names = new HashSet<>();
      for (Map.Entry<String, JsonNode> field : value.properties()) {
        String name = field.getKey().toUpperCase(Locale.ROOT);
        if (!names.add(name)) {
          twin = Ascii.truncate(field.getKey(), 60, "...");
        }
        add(ImmutableList.<String>builder().addAll(path).add(name).build(), field.getValue());
      }
    } else if (value.isArray()
        || !MessageFormat.path(comment(path)).equals(path)
        || (fields.size() >= MOST_COLUMNS
            && !fields.containsKey(path)
            && !timePaths.contains(path))) {
      if (leftOut.size() <= MOST_LEFT_OUT_NAMED) {
        leftOut.add(Ascii.truncate(comment(path).replaceFirst("\\|$", ""), 60, "..."));
      }
    } else {
      Values values = fields.computeIfAbsent(path, first -> new Values());
      if (!value.isNull() && !value.asText().isEmpty()) {
        count(values, value, timePaths.contains(path));
      }
    }
  }

  private void count(Values values, JsonNode value, boolean mayBeEventTime) {
    values.all++;
    values.flags += value.isBoolean() ? 1 : 0;
    byte[] text = value.asText().getBytes(UTF_8);
    BigDecimal number = NumberReader.parse(text, 0, text.length);
    boolean quoted =
        number != null && value.isTextual() && !CODE.matcher(value.asText()).lookingAt();
    boolean time = number == null && isoTimes.read(text, 0, text.length);
    String excerpt = Ascii.truncate(value.asText(), 60, "...");
    values.noNumber = quoted || (number != null && value.isNumber()) ? values.noNumber : excerpt;
    values.noTime = time ? values.noTime : excerpt;
    if (number != null) {
      values.numbers += value.isNumber() ? 1 : 0;
      values.quotedNumbers += quoted ? 1 : 0;
      values.fractions |= value.isNumber() ? !value.isIntegralNumber() : number.scale() > 0;
      values.scale = Math.max(values.scale, number.scale());
      int digits = number.precision() - number.scale();
      values.integerDigits = Math.max(values.integerDigits, digits);
      if (digits >= FEWEST_TIME_DIGITS) {
        values.units.add(unitOf(digits));
      }
    } else if (time) {
      values.times++;
      values.dates += text.length == "yyyy-MM-dd".length() ? 1 : 0;
    }
    if (mayBeEventTime
        && ((number != null && format.timePattern().isEmpty())
            ? !DATE_IN_DIGITS.matcher(value.asText()).matches()
            : eventTimes.read(text, 0, text.length))) {
      values.eventTimes++;
    } else {
      values.example = excerpt;
    }
  }

  private static String comment(List<String> path) {
    return String.join("|", path).toLowerCase(Locale.ROOT) + (path.size() == 1 ? "|" : "");
  }

  public Topics.Inferred result() {
    if (good == 0) {
      throw new InvalidInputException(
          "The topic '%s' has no %s to take columns from. Send some, or list the columns yourself."
              .formatted(topic.name(), bad == 0 ? "messages" : "JSON objects"));
    }
    List<String> timePath = timePath();
    Set<String> taken = new HashSet<>();
    List.of(DerivedTime.values()).forEach(time -> taken.add(time.name()));
    List<Column> columns = new ArrayList<>();
    Map<String, String> comments = new HashMap<>();
    List<String> mixed = new ArrayList<>();
    TimeUnit unit = TimeUnit.MILLISECONDS;
    for (Map.Entry<List<String>, Values> field : fields.entrySet()) {
      List<String> path = field.getKey();
      Values values = field.getValue();
      String name = nameOf(path, taken);
      if (path.size() > 1 || !path.get(0).equals(name)) {
        comments.put(name, comment(path));
      }
      boolean isTime = path.equals(timePath);
      unit = isTime && format.timePattern().isEmpty() ? unitOf(values) : unit;
      columns.add(new Column(name, isTime ? TIMESTAMP : typeOf(values)));
      if (!isTime && mixed.size() < MOST_LEFT_OUT_NAMED) {
        whyText(name, values).ifPresent(mixed::add);
      }
    }
    for (DerivedTime time : DerivedTime.values()) {
      columns.add(new Column(time.name(), time.isDate() ? DATE : TIMESTAMP));
    }
    return new Topics.Inferred(columns, comments, unit, notes(unit, mixed));
  }

  private List<String> timePath() {
    for (List<String> path : timePaths) {
      Values values = fields.get(path);
      if (values != null && values.all > 0 && 2 * values.eventTimes < values.all) {
        throw new InvalidInputException(
            "The time field %s has values such as '%s', which are no times. Choose another field, or give their pattern."
                .formatted(format.timeField(), values.example));
      }
      if (values != null && values.all > 0) {
        return path;
      }
    }
    List<String> names = fields.keySet().stream().map(path -> String.join("|", path)).toList();
    throw new InvalidInputException(
        "No message has a time in the field %s.%s Choose one of: %s."
            .formatted(
                format.timeField(),
                Suggestions.didYouMean(format.timeField(), names),
                Ascii.truncate(String.join(", ", names), 300, "...")));
  }

  /** A name that needs no quotes, and that reads no other field first. */
  private String nameOf(List<String> path, Set<String> taken) {
    String plain =
        Ascii.truncate(
            String.join("_", path).replaceAll("[^\\p{L}\\p{N}_]", "_"), MOST_NAME_LENGTH, "");
    String name = plain;
    for (int n = 2;
        (!path.equals(List.of(name)) && fields.containsKey(List.of(name))) || !taken.add(name);
        n++) {
      name = plain + "_" + n;
    }
    return name;
  }

  /** That of most counts, so that a stray one does not misdate all the others. */
  private static TimeUnit unitOf(Values values) {
    return values.units.elementSet().stream()
        .max(Comparator.comparingInt(values.units::count))
        .orElse(TimeUnit.MILLISECONDS);
  }

  /** The unit in which a count of so many digits is a time between 1973 and 5138. */
  private static TimeUnit unitOf(int digits) {
    if (digits > 11 && digits <= 14) {
      return TimeUnit.MILLISECONDS;
    }
    return digits <= 11
        ? TimeUnit.SECONDS
        : digits <= 17 ? TimeUnit.MICROSECONDS : TimeUnit.NANOSECONDS;
  }

  private static DataType typeOf(Values values) {
    if (values.all == 0) {
      return TEXT;
    }
    if (values.flags == values.all) {
      return DataType.of(DataType.Kind.BOOLEAN);
    }
    if (values.times == values.all) {
      return values.dates == values.all ? DATE : TIMESTAMP;
    }
    // Some producers quote a number now and then. A field that is always quoted may be a code.
    if (values.numbers == 0 || values.numbers + values.quotedNumbers < values.all) {
      return TEXT;
    }
    if (!values.fractions && values.integerDigits <= DataType.DIGITS_IN_A_LONG) {
      return DataType.BIGINT;
    }
    int scale = values.fractions ? Math.max(USUAL_SCALE, values.scale) : 0;
    int digits = values.integerDigits + scale;
    if (scale > LARGEST_SCALE || digits > DataType.MAX_DECIMAL_DIGITS) {
      return DataType.DOUBLE;
    }
    // A long is quicker, if it leaves room for values that are a thousand times as large.
    return DataType.decimal(
        digits + 3 <= DataType.DIGITS_IN_A_LONG
            ? DataType.DIGITS_IN_A_LONG
            : DataType.MAX_DECIMAL_DIGITS,
        scale);
  }

  /** For a field that a few stray values have made text. */
  private static Optional<String> whyText(String name, Values values) {
    int numbers = values.numbers == 0 ? 0 : values.numbers + values.quotedNumbers;
    int fitting = Math.max(numbers, values.times);
    if (fitting == values.all || 2 * fitting <= values.all) {
      return Optional.empty();
    }
    return Optional.of(
        "%s is text because of %d of its %d values, such as '%s'. The others are %s. If you give it their type, such messages are bad."
            .formatted(
                name,
                values.all - fitting,
                values.all,
                (fitting == numbers ? values.noNumber : values.noTime).replaceAll("\\p{Cc}", " "),
                fitting == numbers ? "numbers" : "times"));
  }

  private List<String> notes(TimeUnit unit, List<String> mixed) {
    List<String> notes = new ArrayList<>();
    notes.add("The columns are those of the latest %d messages.".formatted(good));
    if (bad > 0) {
      notes.add("Another %d are no JSON objects, and would be bad messages.".formatted(bad));
    }
    if (unit != TimeUnit.MILLISECONDS) {
      notes.add(
          "%s is taken for %s since 1970."
              .formatted(format.timeField(), unit.name().toLowerCase(Locale.ROOT)));
    }
    notes.addAll(mixed);
    if (!twin.isEmpty()) {
      notes.add(
          "Some fields, such as %s, differ from another only in their letter case. They share one column, which takes the last of them."
              .formatted(twin));
    }
    if (!leftOut.isEmpty()) {
      notes.add(
          "Lists, fields that no path can name, and those past the first %d are left out, such as: %s."
              .formatted(MOST_COLUMNS, String.join(", ", leftOut)));
    }
    return notes;
  }
}
