package io.kylinmr.hive.jdbc;

import static com.google.common.base.Preconditions.checkState;

import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.driver.HiveErrors;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hive.jdbc.HiveDriver;

/**
 * Where HiveServer2 is, and how to log in. No part of it is a secret.
 *
 * @param user empty for Hadoop's user
 * @param passwordFile empty for no password
 * @param variables the driver's {@code hiveconf:} and {@code hivevar:} properties
 */
public record HiveServer(
    String url, String user, String passwordFile, Map<String, String> variables) {
  private static final Pattern URL =
      Pattern.compile("(jdbc:hive2://[\\w.:,\\[\\]-]+)([/;][^?#]*)?([?#].*|)");
  private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
  private static final Pattern WORD = Pattern.compile("(?:" + QUOTED.pattern() + "|\\S)++");
  private static final Pattern SECRET = Pattern.compile("(?i)(password|jwt)=");

  /** The driver would wait for ever. A running statement answers every few seconds. */
  private static final int SILENCE_MILLIS = 600_000;

  /** Whether the settings ask for HiveServer2. If not, this process compiles statements. */
  public static boolean isWanted(Settings settings) {
    return settings.get(HiveSettings.CLIENT) == HiveSettings.Client.BEELINE
        || !settings.get(HiveSettings.JDBC_URL).isEmpty();
  }

  /** The plain settings beat Beeline's options. */
  public static HiveServer of(Settings settings) {
    HiveServer server = new HiveServer("", "", "", Map.of());
    if (settings.get(HiveSettings.CLIENT) == HiveSettings.Client.BEELINE) {
      server = ofBeeline(settings.get(HiveSettings.BEELINE_PARAMS));
    }
    server =
        new HiveServer(
            either(settings.get(HiveSettings.JDBC_URL), server.url),
            either(settings.get(HiveSettings.JDBC_USER), server.user),
            either(settings.get(HiveSettings.JDBC_PASSWORD_FILE), server.passwordFile),
            server.variables);
    server.check();
    return server;
  }

  /** Refusals quote no value, since it may be a password. */
  private static HiveServer ofBeeline(String parameters) {
    Iterator<String> words =
        WORD.matcher(parameters)
            .results()
            .map(word -> QUOTED.matcher(word.group()).replaceAll("$1$2"))
            .iterator();
    Map<String, String> options = new HashMap<>(Map.of("-u", "", "-n", "", "-w", ""));
    Map<String, String> variables = new TreeMap<>();
    for (int position = 1; words.hasNext(); position++) {
      String option = words.next();
      switch (option) {
        case "-u", "-n", "-w", "-d" -> options.put(option, valueOf(option, words));
        case "--password-file" -> options.put("-w", valueOf(option, words));
        case "--hiveconf", "--hivevar" -> {
          String[] pair = valueOf(option, words).split("=", 2);
          variables.put(option.substring(2) + ":" + pair[0], pair.length > 1 ? pair[1] : "");
        }
        case "-p" -> throw secretIn(HiveSettings.BEELINE_PARAMS.key());
        default -> {
          // The likes of --silent=true only say how Beeline prints.
          if (!option.matches("--(?!hiveconf|hivevar|password|property)\\w+(=.*)?")) {
            throw new InvalidInputException(
                "Option %d of %s is not understood. Use only -u, -n, -w, --hiveconf and --hivevar."
                    .formatted(position, HiveSettings.BEELINE_PARAMS.key()));
          }
        }
      }
    }
    return new HiveServer(
        options.getOrDefault("-u", ""),
        options.getOrDefault("-n", ""),
        options.getOrDefault("-w", ""),
        variables);
  }

  private static String valueOf(String option, Iterator<String> words) {
    if (!words.hasNext()) {
      throw new InvalidInputException(
          "%s ends with %s. Give it a value.".formatted(HiveSettings.BEELINE_PARAMS.key(), option));
    }
    return words.next();
  }

  private static String either(String preferred, String other) {
    return preferred.isEmpty() ? other : preferred;
  }

  private void check() {
    if (SECRET.matcher(url).find()) {
      throw secretIn("HiveServer2's URL");
    }
    // Without a host, the driver would start a HiveServer2 in this process.
    if (!URL.matcher(url).matches()) {
      throw new InvalidInputException(
          "HiveServer2 needs a URL such as jdbc:hive2://host:10000/. Give it as %s, or after -u in %s."
              .formatted(HiveSettings.JDBC_URL.key(), HiveSettings.BEELINE_PARAMS.key()));
    }
    password();
  }

  private static InvalidInputException secretIn(String place) {
    return new InvalidInputException(
        "%s holds a password, which other users could read there. Put it in a file, and name that as %s. For a key store's, use storePasswordPath in the URL."
            .formatted(place, HiveSettings.JDBC_PASSWORD_FILE.key()));
  }

  /** Read for each connection, so that it can change under a running server. */
  String password() {
    if (passwordFile.isEmpty()) {
      return "";
    }
    Path file = Path.of(passwordFile);
    String advice =
        "Cannot read HiveServer2's password from %s. Give the absolute path of a text file that this user may read."
            .formatted(file);
    if (!file.isAbsolute()) {
      throw new InvalidInputException(advice);
    }
    try {
      return Files.readString(file).lines().findFirst().orElse("");
    } catch (IOException e) {
      throw new InvalidInputException(advice, e);
    }
  }

  /** The URL up to its hosts and ports. */
  public String address() {
    return parts().group(1);
  }

  Connection connect() throws IOException {
    Properties login = new Properties();
    variables.forEach(login::setProperty);
    login.setProperty("user", either(user, UserGroupInformation.getLoginUser().getShortUserName()));
    login.setProperty("password", password());
    try {
      return new HiveDriver().connect(urlWithTimeout(), login);
    } catch (SQLException | IllegalArgumentException e) {
      throw new IOException(
          "Cannot connect to HiveServer2 at %s (%s). Check that it is running, and the URL, user and password; with Kerberos, the URL needs ;principal= and the server's principal."
              .formatted(address(), HiveErrors.rootMessage(e)),
          e);
    }
  }

  String urlWithTimeout() {
    Matcher parts = parts();
    String session = Objects.requireNonNullElse(parts.group(2), "/");
    return session.contains("socketTimeout=")
        ? url
        : parts.group(1) + session + ";socketTimeout=" + SILENCE_MILLIS + parts.group(3);
  }

  private Matcher parts() {
    Matcher parts = URL.matcher(url);
    checkState(parts.matches());
    return parts;
  }
}
