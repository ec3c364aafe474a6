package io.kylinmr.metadata.table;

import com.google.common.base.Splitter;
import com.google.common.collect.MoreCollectors;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.MessageFormat.DerivedTime;
import io.kylinmr.metadata.type.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A topic in Kylin's JSON: a document under kafka/, or the field {@code kafka} of a table. */
public final class TopicJson {
  public static final String FIELD = "kafka";

  /** Kylin's classes. They are only names here. */
  private static final String KYLIN_PACKAGE = "org.apache.kylin.source.kafka.";

  private static final String DEFAULT_PATTERN = "yyyy-MM-dd HH:mm:ss";
  private static final List<String> PROPERTIES =
      List.of("tsColName", "tsParser", "tsPattern", "tsUnit", "separator", "strictCheck");
  private static final Pattern BROKER =
      Pattern.compile("(?:[\\w.-]{1,253}|\\[[0-9A-Fa-f:.]{2,45}]):(\\d{1,5})");
  private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$)[\\w.-]{1,249}");
  private static final Pattern LOGIN = Pattern.compile("(?i)sasl|ssl|security|password|secret");
  private static final int MAX_PORT = 65_535;
  private static final int MAX_TIMEOUT_MILLIS = 3_600_000;

  private TopicJson() {}

  /**
   * Empty after an error.
   *
   * @param columns the table's, whose comments may be paths
   */
  public static Optional<Topic> read(Node kafka, List<Node> columns) {
    kafka.fields(
        "name",
        "topic",
        "brokers",
        "clusters",
        "timeout",
        "splitRows",
        "parserName",
        "timestampField",
        "parserProperties",
        "margin",
        "bufferSize");
    for (String field : kafka.fieldNames()) {
      if (LOGIN.matcher(field).find()) {
        kafka
            .get(field)
            .error("Logins and TLS are no part of a definition. Set them in the server's files.");
      }
    }
    Optional<String> name = kafka.get("topic").required().parse(TopicJson::checkName);
    List<String> brokers = brokers(kafka);
    // Kylin's pages save a 0 for a number that was left out.
    long timeout = kafka.get("timeout").number(0, MAX_TIMEOUT_MILLIS).orElse(0L);
    long splitRows = kafka.get("splitRows").number(0, Integer.MAX_VALUE).orElse(0L);
    kafka.get("parserName").parse(text -> kylinClass(text, "TimedJsonStreamParser"));
    Optional<MessageFormat> format = format(kafka, paths(columns));
    return name.isEmpty() || format.isEmpty() || !kafka.isFileValid()
        ? Optional.empty()
        : Optional.of(
            new Topic(
                name.get(),
                brokers,
                timeout == 0 ? Topic.DEFAULT_TIMEOUT_MILLIS : (int) timeout,
                splitRows == 0 ? Topic.DEFAULT_SPLIT_ROWS : (int) splitRows,
                format.get()));
  }

  public static String checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new InvalidInputException(
          "'%s' is not a topic's name. Use up to 249 letters, digits and . _ -".formatted(name));
    }
    return name;
  }

  private static List<String> brokers(Node kafka) {
    List<String> all = new ArrayList<>();
    if (!kafka.get("clusters").isPresent()) {
      Node given = kafka.get("brokers").required();
      for (Node entry : given.isList() ? given.nonEmptyList() : List.of(given)) {
        entry.parse(TopicJson::parseBrokers).ifPresent(all::addAll);
      }
      return all;
    }
    if (kafka.get("brokers").isPresent()) {
      kafka.get("brokers").error("Give either this or clusters, not both.");
    }
    for (Node cluster : kafka.get("clusters").nonEmptyList()) {
      cluster.fields("brokers", "uuid", "last_modified", "version");
      for (Node broker : cluster.get("brokers").nonEmptyList()) {
        broker.fields("id", "host", "port");
        long port = broker.get("port").required().number(1, MAX_PORT).orElse(1L);
        broker
            .get("host")
            .required()
            .parse(host -> parseBrokers(host + ":" + port))
            .ifPresent(all::addAll);
      }
    }
    return all;
  }

  /** Reads HOST:PORT, or several with commas between. */
  public static List<String> parseBrokers(String text) {
    List<String> brokers = Splitter.on(',').trimResults().splitToList(text);
    for (String broker : brokers) {
      Matcher parts = BROKER.matcher(broker);
      int port = parts.matches() ? Integer.parseInt(parts.group(1)) : 0;
      if (port < 1 || port > MAX_PORT) {
        // The text is not quoted, since a URL may have a password in it.
        throw new InvalidInputException(
            "A broker is written as HOST:PORT, such as 127.0.0.1:9092. Put commas between several.");
      }
    }
    return brokers;
  }

  private static String kylinClass(String given, String... known) {
    return Stream.of(known)
        .filter(name -> given.equals(name) || given.equals(KYLIN_PACKAGE + name))
        .collect(MoreCollectors.toOptional())
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "There is no parser '%s', and no class is loaded by name. Send JSON that %s can read."
                        .formatted(given, String.join(" or ", known))));
  }

  private static Map<String, List<String>> paths(List<Node> columns) {
    Map<String, List<String>> paths = new HashMap<>();
    for (Node column : columns) {
      String name = column.get("name").text().orElse("").toUpperCase(Locale.ROOT);
      column
          .get("comment")
          .text()
          .map(MessageFormat::path)
          .filter(path -> !path.isEmpty())
          .ifPresent(path -> paths.put(name, path));
      DerivedTime.named(name).ifPresent(time -> checkType(time, column.get("datatype")));
    }
    return paths;
  }

  private static void checkType(DerivedTime time, Node datatype) {
    datatype
        .parse(DataType::parse)
        .map(DataType::kind)
        .filter(kind -> kind != DataType.Kind.TIMESTAMP && kind != DataType.Kind.VARCHAR)
        .filter(kind -> kind != DataType.Kind.DATE || !time.isDate())
        .ifPresent(
            kind ->
                datatype.error(
                    "%s is worked out from the event's time. Make it a %s.",
                    time, time.isDate() ? "date" : "timestamp"));
  }

  private static Optional<MessageFormat> format(Node kafka, Map<String, List<String>> paths) {
    Node node = kafka.get("parserProperties");
    try {
      Map<String, String> given = properties(node);
      String pattern = given.getOrDefault("tsPattern", "");
      if (given.containsKey("tsParser")) {
        boolean text =
            kylinClass(given.get("tsParser"), "DefaultTimeParser", "DateTimeParser")
                .equals("DateTimeParser");
        pattern = text ? pattern : "";
      }
      MessageFormat.timeParser(pattern);
      return Optional.of(
          new MessageFormat(
              given.getOrDefault(
                  "tsColName", kafka.get("timestampField").text().orElse("timestamp")),
              // It is one of the spellings that need no pattern, and those are read faster.
              pattern.equals(DEFAULT_PATTERN) ? "" : pattern,
              TimeUnit.valueOf(
                  choice(
                      given, "tsUnit", "milliseconds", "seconds", "microseconds", "nanoseconds")),
              given.getOrDefault("separator", "_"),
              choice(given, "strictCheck", "false", "true").equals("TRUE"),
              paths));
    } catch (InvalidInputException e) {
      node.error(e);
      return Optional.empty();
    }
  }

  /** In upper case. The first is the default. */
  private static String choice(Map<String, String> given, String key, String... choices) {
    String value = given.getOrDefault(key, choices[0]);
    if (Stream.of(choices).noneMatch(value::equalsIgnoreCase)) {
      throw new InvalidInputException(
          "%s is '%s', but must be one of %s.".formatted(key, value, String.join(", ", choices)));
    }
    return value.toUpperCase(Locale.ROOT);
  }

  private static Map<String, String> properties(Node node) {
    Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String pair :
        Splitter.on(';').trimResults().omitEmptyStrings().split(node.text().orElse(""))) {
      List<String> parts = Splitter.on('=').limit(2).trimResults().splitToList(pair);
      if (parts.size() < 2) {
        throw new InvalidInputException("Write this as KEY=VALUE, with a ; between several.");
      }
      String key = parts.get(0);
      if (PROPERTIES.stream().noneMatch(key::equalsIgnoreCase)) {
        String meant = node.suggest(key, PROPERTIES);
        if (!meant.isEmpty() && node.isStrict()) {
          throw new InvalidInputException("There is no property '%s'.%s".formatted(key, meant));
        }
        node.note("The property '%s' is unknown, and has no effect.", key);
      } else if (!parts.get(1).isEmpty()) {
        given.put(key, parts.get(1));
      }
    }
    return given;
  }
}
