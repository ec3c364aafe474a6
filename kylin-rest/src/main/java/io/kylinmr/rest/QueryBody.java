package io.kylinmr.rest;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.javalin.http.Context;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.query.ClientQuery;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Kylin's query request. {@code queryId} is a name by which its client can stop it. */
record QueryBody(
    @Nullable String project,
    @Nullable String sql,
    int limit,
    int offset,
    @Nullable List<@Nullable Param> params,
    @Nullable Map<String, String> backdoorToggles,
    @Nullable String queryId) {

  /** The value of one {@code ?}. {@code className} only says how to read it; nothing is loaded. */
  record Param(@Nullable String className, @Nullable String value) {}

  private static final String MAX_ROWS = "ATTR_STATEMENT_MAX_ROWS";
  private static final String DIALECT = "JDBC_CLIENT_CALCITE_PROPS";
  private static final int MAX_DIGITS = 1000;
  private static final Pattern ID = Pattern.compile("[\\w-]{1,200}");

  ClientQuery toQuery(Context request) {
    String id = id();
    String checkedProject = Api.project(request);
    List<@Nullable Object> values = new ArrayList<>();
    if (params != null) {
      params.forEach(
          param -> values.add(valueOf(Api.required(param, "params"), values.size() + 1)));
    }
    return new ClientQuery(
        id,
        checkedProject,
        Api.required(sql, "sql"),
        values,
        limit,
        offset,
        maxRows(),
        dialect(),
        "KylinJDBCDriver".equals(request.userAgent()) ? "jdbc" : "rest");
  }

  private String id() {
    if (queryId == null) {
      return UUID.randomUUID().toString();
    }
    if (!ID.matcher(queryId).matches()) {
      throw new InvalidInputException("A queryId must be 1 to 200 letters, digits, _ or -.");
    }
    return queryId;
  }

  private int maxRows() {
    String text = toggle(MAX_ROWS);
    if (!text.isEmpty() && !text.matches("\\d{1,18}")) {
      throw new InvalidInputException(
          "The toggle %s must be a whole number, or 0 for all rows.".formatted(MAX_ROWS));
    }
    return text.isEmpty() ? 0 : (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE);
  }

  private Map<String, String> dialect() {
    if (toggle(DIALECT).isEmpty()) {
      return Map.of();
    }
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(toggle(DIALECT)));
    } catch (IOException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "The toggle %s must be the text of a properties file.".formatted(DIALECT), e);
    }
    return Maps.fromProperties(properties);
  }

  private String toggle(String name) {
    return backdoorToggles == null ? "" : Objects.requireNonNullElse(backdoorToggles.get(name), "");
  }

  private static @Nullable Object valueOf(Param param, int position) {
    String text = param.value();
    if (text == null) {
      return null;
    }
    String className = Api.required(param.className(), "params.className");
    try {
      return switch (className.substring(className.lastIndexOf('.') + 1)) {
        case "String", "Character" -> text;
        case "Boolean" -> parseBoolean(text);
        case "Byte", "Short", "Integer", "Long" -> Long.valueOf(text);
        case "Float" -> Double.valueOf(Float.parseFloat(text));
        case "Double" -> Double.valueOf(text);
        case "BigDecimal", "BigInteger" -> decimal(text);
        case "Date" -> LocalDate.parse(text);
        case "Time" -> LocalTime.parse(text);
        case "Timestamp" -> LocalDateTime.parse(text.replace(' ', 'T'));
        default ->
            throw new InvalidInputException(
                "Parameter %s is a %s. Send a String, Boolean, Integer, Long, Double, BigDecimal, Date, Time or Timestamp."
                    .formatted(position, shortened(className)));
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new InvalidInputException(
          "Parameter %s is '%s', which is not a %s. Correct its value or its className."
              .formatted(position, shortened(text), shortened(className)),
          e);
    }
  }

  private static Boolean parseBoolean(String text) {
    checkArgument(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"));
    return Boolean.valueOf(text);
  }

  /** A number such as 1e999999999 is short to send, and takes minutes to spell out. */
  private static BigDecimal decimal(String text) {
    checkArgument(text.length() <= MAX_DIGITS);
    BigDecimal number = new BigDecimal(text);
    checkArgument(Math.abs((long) number.scale()) <= MAX_DIGITS);
    return number;
  }

  private static String shortened(String text) {
    return Ascii.truncate(text, 60, "...");
  }
}
