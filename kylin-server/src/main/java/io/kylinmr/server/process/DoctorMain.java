package io.kylinmr.server.process;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.doctor.Doctor;
import io.kylinmr.server.doctor.Finding;
import io.kylinmr.server.runtime.EngineChoice;
import io.kylinmr.service.home.ServerSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The JVM of {@code kylin.sh doctor}. Its arguments are the settings' folder, the data folder, a
 * scratch folder, the seconds for each check, and any KEY=VALUE settings. It leaves its findings in
 * the scratch folder, because libraries print on standard output.
 */
public final class DoctorMain {
  private DoctorMain() {}

  public static void main(String[] arguments) throws IOException {
    ServerSettings.moveJvmToUtc();
    Path scratch = Path.of(arguments[2]);
    Duration limit = Duration.ofSeconds(Long.parseLong(arguments[3]));
    List<Finding> findings =
        new Doctor(Path.of(arguments[1]), scratch, System.getenv(), limit)
            .examine(() -> settings(Path.of(arguments[0]), Stream.of(arguments).skip(4)));
    new ObjectMapper().writeValue(scratch.resolve("findings.json").toFile(), findings);
    // A library's shutdown hook would wait for the very service that did not answer.
    Runtime.getRuntime().halt(0);
  }

  private static Doctor.Configured settings(Path conf, Stream<String> given) throws IOException {
    SettingsFile file = SettingsFile.read(conf.resolve("kylin.properties"));
    Settings settings =
        EngineChoice.withSparkOf(System.getenv(), file.under(ServerMain.settingsOf(given)));
    return new Doctor.Configured(settings, file.ignored(settings).sentence());
  }
}
