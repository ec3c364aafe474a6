package io.kylinmr.source.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.task.TaskContext;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Level;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * How to reach the database. The URL counts as a secret, since it may hold a password.
 *
 * @param driver a class's name; empty to go by the URL
 */
record Login(String url, String user, String password, String driver, int timeoutSeconds) {
  private static final String KEY = "kylinmr.jdbc.login";
  private static final Json<Login> FORMAT = new Json<>("login", 1, Login.class);
  private static final String POSTGRES = "jdbc:postgresql:";

  /** As in password=x, user:x@host and user/x@host. */
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(?:pass|pwd|secret|token)\\w*=(\\{[^}]*}|[^&]+)|//[^/:@]*:(.+)@|:\\w+/([^/@]+)@");

  /** The classes of SQLSTATE for bad data, logins, names and rights, which no retry mends. */
  private static final Pattern USERS_FAULT = Pattern.compile("(22|28|3D|3F|42).*");

  /** Reads the password's file each time, so that it can change under a running server. */
  static Login of(Settings settings) {
    String url = settings.get(JdbcSettings.URL);
    String file = settings.get(JdbcSettings.PASSWORD_FILE);
    if (!url.startsWith("jdbc:")) {
      throw new InvalidInputException(
          "This server has no database. A server admin can set %s to a URL such as jdbc:postgresql://host/shop. For a table that is in Hive, set its source_type to 0."
              .formatted(JdbcSettings.URL.key()));
    } else if (file.isEmpty() && !settings.get(JdbcSettings.PASS).isEmpty()) {
      throw new InvalidInputException(
          "%s is not used, since other users may read kylin.properties. Put the password into a file that only this user can read, give its path as %s, and remove that line."
              .formatted(JdbcSettings.PASS.key(), JdbcSettings.PASSWORD_FILE.key()));
    } else if (url.matches("jdbc:(postgresql|mariadb):[^=]*@.*")) {
      throw new InvalidInputException(
          "%s has a login before its host, which this driver does not take. Use %s and %s."
              .formatted(
                  JdbcSettings.URL.key(),
                  JdbcSettings.USER.key(),
                  JdbcSettings.PASSWORD_FILE.key()));
    }
    try {
      return new Login(
          url,
          settings.get(JdbcSettings.USER),
          file.isEmpty() ? "" : Files.readString(Path.of(file)).lines().findFirst().orElse(""),
          settings.get(JdbcSettings.DRIVER),
          settings.get(JdbcSettings.TIMEOUT_SECONDS));
    } catch (IOException e) {
      throw new InvalidInputException(
          "Cannot read the database's password from %s. Let this user read it, or correct %s."
              .formatted(file, JdbcSettings.PASSWORD_FILE.key()),
          e);
    }
  }

  static Login of(TaskContext task) throws IOException {
    return FORMAT.read(task.secret(KEY), "The database's login");
  }

  Map<String, String> asSecrets() {
    return Map.of(KEY, FORMAT.write(this));
  }

  Connection connect() throws IOException {
    Properties properties = new Properties();
    Map.of("user", user, "password", password)
        .forEach(
            (key, value) -> {
              if (!value.isEmpty()) {
                properties.put(key, value);
              }
            });
    if (url.startsWith(POSTGRES)) {
      properties.putAll(
          Map.of("ApplicationName", "Kylin MR", "loginTimeout", "30", "tcpKeepAlive", "true"));
    }
    Driver found = findDriver();
    try {
      Connection connection = found.connect(url, properties);
      if (connection == null) {
        throw new InvalidInputException(
            "The driver %s does not take the URL. Correct %s or %s."
                .formatted(
                    found.getClass().getName(), JdbcSettings.URL.key(), JdbcSettings.DRIVER.key()));
      }
      return connection;
    } catch (SQLException | IllegalArgumentException e) {
      throw failure(
          "Cannot connect to the database",
          e,
          "Check that it is up, and the settings kylin.source.jdbc.*.");
    }
  }

  private Driver findDriver() {
    String name = driver.isEmpty() && url.startsWith(POSTGRES) ? "org.postgresql.Driver" : driver;
    try {
      Driver found =
          name.isEmpty()
              ? DriverManager.getDriver(url)
              : Class.forName(name, false, Login.class.getClassLoader())
                  .asSubclass(Driver.class)
                  .getConstructor()
                  .newInstance();
      if (url.startsWith(POSTGRES)) {
        // It logs a URL that it cannot parse, password and all.
        found.getParentLogger().setLevel(Level.OFF);
      }
      return found;
    } catch (SQLException | ReflectiveOperationException | ClassCastException e) {
      throw new InvalidInputException(
          "There is no JDBC driver %s. A server admin can put its jar into conf/site-jars, and restart the server."
              .formatted(name.isEmpty() ? "for the URL in " + JdbcSettings.URL.key() : name));
    }
  }

  /** Without the driver's exception as a cause. Throws where the fault is the user's. */
  IOException failure(String subject, Exception cause, String wayOut) {
    String text = String.valueOf(cause.getMessage()).replace(url, "the URL");
    for (String secret : secrets()) {
      text = text.replace(secret, "***");
    }
    String message =
        "%s: %s. %s"
            .formatted(
                subject,
                text.strip().replaceAll("\\s*\\R\\s*", " ").replaceFirst("\\.$", ""),
                wayOut);
    if (cause instanceof SQLException sql
        && USERS_FAULT.matcher(Strings.nullToEmpty(sql.getSQLState())).matches()) {
      throw new InvalidInputException(message);
    }
    return new IOException(message);
  }

  /** The longest first, so that none leaves a part of another. */
  private List<String> secrets() {
    List<String> found = new ArrayList<>(List.of(password));
    for (MatchResult match : SECRET.matcher(url).results().toList()) {
      for (int group = 1; group <= match.groupCount(); group++) {
        String value = Strings.nullToEmpty(match.group(group));
        // Some drivers end a value at a semicolon.
        Collections.addAll(found, value, value.replaceFirst(";.*", ""));
        found.add(URLDecoder.decode(value.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8));
      }
    }
    return found.stream()
        .filter(text -> !text.isEmpty())
        .sorted(Comparator.comparingInt(String::length).reversed())
        .toList();
  }

  @Override
  public String toString() {
    return "the database's login";
  }
}
