package io.kylinmr.postgres.sql;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSortedMap;
import io.kylinmr.postgres.type.SqlState;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What SET changes and SHOW gives. A value that would change how text is read or written is
 * refused, unless it says what this server does anyway. Most others have no effect.
 *
 * @param values by name, in any letter case
 */
public record SessionSettings(Map<String, String> values) {
  /** Those of whose changes a client is told. */
  public static final List<String> REPORTED =
      List.of(
          "application_name",
          "client_encoding",
          "DateStyle",
          "default_transaction_read_only",
          "in_hot_standby",
          "integer_datetimes",
          "IntervalStyle",
          "is_superuser",
          "server_encoding",
          "server_version",
          "session_authorization",
          "standard_conforming_strings",
          "TimeZone");

  private static final int MAX_SETTINGS = 200;
  private static final int MAX_LENGTH = 1000;

  private static final Map<String, String> FIXED =
      table(
          """
          block_size=8192; in_hot_standby=off; integer_datetimes=on; is_superuser=off; lc_collate=C
          lc_ctype=C; max_function_args=100; max_identifier_length=63; max_index_keys=32
          server_encoding=UTF8; server_version=15.0; server_version_num=150000""");

  private static final Map<String, String> DEFAULTS =
      table(
          """
          application_name=; bytea_output=hex; client_encoding=UTF8; client_min_messages=notice
          DateStyle=ISO, MDY; default_transaction_deferrable=off; default_transaction_read_only=on
          default_transaction_isolation=read committed; enable_seqscan=on; escape_string_warning=on
          extra_float_digits=1; idle_in_transaction_session_timeout=0; idle_session_timeout=0
          IntervalStyle=postgres; jit=off; lc_messages=C; lc_monetary=C; lc_numeric=C; lc_time=C
          lock_timeout=0; max_parallel_workers_per_gather=2; role=none; row_security=on
          search_path="$user", public; standard_conforming_strings=on; statement_timeout=0
          synchronize_seqscans=on; synchronous_commit=on; TimeZone=UTC; transaction_deferrable=off
          transaction_isolation=read committed; transaction_read_only=on; work_mem=4MB
          check_function_bodies=on; cursor_tuple_fraction=0.1; default_table_access_method=heap
          default_tablespace=; enable_nestloop=on; geqo=on; plan_cache_mode=auto
          ssl_renegotiation_limit=0; xmloption=content""");

  private static final Pattern TIME = Pattern.compile("(\\d{1,9}) *(ms|s|min|h|d)?");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Pattern POSIX_ZONE = Pattern.compile("(?i)(?:GMT|UTC|(?=.*:))([+-])(.+)");

  public SessionSettings {
    values = ImmutableSortedMap.copyOf(values, String.CASE_INSENSITIVE_ORDER);
  }

  public static SessionSettings of(String user) {
    Map<String, String> values = new HashMap<>(DEFAULTS);
    values.putAll(FIXED);
    values.put("session_authorization", user);
    return new SessionSettings(values);
  }

  /** Refuses an unknown name. */
  public String get(String name) {
    String value = values.get(name);
    if (value == null) {
      throw SqlState.UNDEFINED_OBJECT.error("There is no setting '%s'. SHOW ALL lists them.", name);
    }
    return value;
  }

  /** A name with a dot is the client's own, and need not exist yet. */
  public SessionSettings with(String name, String value) {
    if (name.length() + value.length() > MAX_LENGTH
        || (values.size() >= MAX_SETTINGS && !values.containsKey(name))) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "A session may have %s settings, each of up to %s characters.", MAX_SETTINGS, MAX_LENGTH);
    }
    Map<String, String> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(values);
    changed.put(name, name.contains(".") ? value : checked(Ascii.toLowerCase(name), value));
    return new SessionSettings(changed);
  }

  /** Zero is no limit. */
  public long statementTimeoutMillis() {
    return millisOf(get("statement_timeout"));
  }

  /** Says which local time a parameter with a zone stands for. */
  public ZoneId timeZone() {
    return zoneOf(get("TimeZone"));
  }

  private String checked(String name, String value) {
    String present = get(name);
    if (FIXED.containsKey(name)) {
      throw SqlState.CANT_CHANGE_RUNTIME_PARAM.error("The setting %s cannot be changed.", name);
    }
    switch (name) {
      case "statement_timeout" -> millisOf(value);
      case "timezone" -> zoneOf(value);
      default -> {}
    }
    String accepted =
        switch (name) {
          // SQL_ASCII asks for no conversion.
          case "client_encoding" -> "'?(utf-?8|unicode|sql_ascii)'?";
          case "datestyle" -> "(iso|mdy|dmy|ymd|us|european|[, ])+";
          case "standard_conforming_strings" -> "on|true|yes|1";
          case "role", "session_authorization" ->
              "none|" + Pattern.quote(get("session_authorization"));
          case "transaction_read_only", "default_transaction_read_only" -> ".*";
          default -> null;
        };
    if (accepted != null && !value.matches("(?i)" + accepted)) {
      throw SqlState.FEATURE_NOT_SUPPORTED.error(
          "The setting %s cannot be '%s' on this server. Use '%s'.", name, value, present);
    }
    return accepted == null ? value : present;
  }

  private static long millisOf(String value) {
    Matcher time = TIME.matcher(value);
    if (!time.matches()) {
      throw SqlState.INVALID_PARAMETER_VALUE.error(
          "'%s' is no length of time. Give milliseconds, or write it as '30s' or '5min'.", value);
    }
    return Long.parseLong(time.group(1)) * MILLIS.getOrDefault(String.valueOf(time.group(2)), 1L);
  }

  private static ZoneId zoneOf(String value) {
    // In PostgreSQL, as in POSIX, GMT+8 and +08:00 lie to the west.
    Matcher posix = POSIX_ZONE.matcher(value);
    String id = posix.matches() ? (posix.group(1).equals("+") ? "-" : "+") + posix.group(2) : value;
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream().filter(id::equalsIgnoreCase).findAny().orElse(id),
          ZoneId.SHORT_IDS);
    } catch (DateTimeException e) {
      throw SqlState.INVALID_PARAMETER_VALUE.error(
          "There is no time zone '%s'. Use one such as UTC or Asia/Shanghai.", value);
    }
  }

  private static Map<String, String> table(String text) {
    return Map.copyOf(Splitter.onPattern("; |\n").withKeyValueSeparator('=').split(text));
  }
}
