package io.kylinmr.server.doctor;

import io.kylinmr.hadoop.site.SiteJars;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.postgres.PostgresSettings;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.security.Https;
import io.kylinmr.source.jdbc.JdbcSettings;
import io.kylinmr.source.jdbc.JdbcSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;

/** Checks Java, the data folder and the settings, and then the runtime that those name. */
public final class Doctor {
  /** The settings in force, and what else there is to say of their file, if anything. */
  public record Configured(Settings settings, String remark) {}

  static final String FOLDER = "Data folder";

  private final Path data;
  private final TemporaryResources temporary;
  private final Map<String, String> environment;
  private final Duration limit;
  private final Checks checks;

  /** {@code scratch} is an empty folder, and {@code limit} the time that each check may take. */
  public Doctor(Path data, Path scratch, Map<String, String> environment, Duration limit) {
    this.data = data;
    temporary = new TemporaryResources(scratch);
    this.environment = environment;
    this.limit = limit;
    checks = new Checks(limit);
  }

  /** May leave threads that wait for a service, so end the process afterwards. */
  public List<Finding> examine(Callable<Configured> reading) {
    AtomicReference<Settings> read = new AtomicReference<>();
    checks.add("Java", List.of(), Advice.ON_SETTINGS, LocalChecks::java);
    if (Files.exists(SiteJars.folder())) {
      checks.add("Site jars", List.of(), Advice.ON_SITE_JARS, LocalChecks::siteJars);
    }
    checks.add(FOLDER, List.of(), Advice.ON_FILES, () -> LocalChecks.dataFolder(data));
    checks.add(
        "Settings",
        List.of(),
        Advice.ON_SETTINGS,
        () -> {
          Configured given = reading.call();
          read.set(given.settings());
          String runtime = runtimeOf(given.settings()).name().toLowerCase(Locale.ROOT);
          return "The runtime is %s. %s %s"
              .formatted(runtime, postgresOf(given.settings()), given.remark())
              .strip();
        });
    checks.findings();
    Settings settings = read.get();
    if (settings != null) {
      if (!settings.get(JdbcSettings.URL).isEmpty()) {
        checks.add("Database", List.of(), Advice.ON_DATABASE, new JdbcSource(settings)::check);
      }
      switch (runtimeOf(settings)) {
        case EMBEDDED -> new EmbeddedChecks(data, settings, environment, temporary).addTo(checks);
        case CLUSTER -> new ClusterChecks(data, settings, environment, temporary).addTo(checks);
      }
    }
    List<Finding> findings = new ArrayList<>(checks.findings());
    Checks last = new Checks(limit);
    String byHand = "Remove what is named " + temporary.name() + ".";
    last.add(
        "Tidying up",
        List.of(),
        new Advice(byHand, byHand),
        () -> {
          temporary.close();
          return "";
        });
    last.findings().stream().filter(finding -> !finding.passed()).forEach(findings::add);
    return findings;
  }

  /** Does not try the port, which this installation's own server may have. */
  private static String postgresOf(Settings settings) {
    String tls = Https.contextOf(settings).isPresent() ? "with" : "without";
    return PostgresSettings.portOf(settings)
        .map(port -> port == 0 ? "any free port" : "port " + port)
        .map(port -> "PostgreSQL's protocol is on %s, %s TLS.".formatted(port, tls))
        .orElse("PostgreSQL's protocol is off.");
  }

  private static ServerSettings.RuntimeKind runtimeOf(Settings settings) {
    return settings.get(ServerSettings.RUNTIME);
  }
}
