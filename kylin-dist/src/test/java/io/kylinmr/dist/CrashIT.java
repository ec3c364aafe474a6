package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.dist.InjectedFault.Fault;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Crashes of the embedded runtime, which {@code mvn -Pcrash verify} runs. */
@Timeout(value = 2, unit = TimeUnit.HOURS)
class CrashIT {
  private static final String PUBLISH = "Update Cube Info";
  private static final Orders ORDERS = new Orders("CRASH_TEST", 2);

  @Test
  void aKilledServerGoesOnByItself(@TempDir Path folder) throws Exception {
    List<Fault> faults = CrashDriver.asked(Fault.KILL);
    try (EmbeddedSite site = new EmbeddedSite(folder.resolve("killed"), null)) {
      run(site, faults, 0.12);
    }
  }

  @Test
  void aJobIsResumedOnceAFullDiskHasRoom(@TempDir Path folder) throws Exception {
    List<Fault> faults = CrashDriver.asked(Fault.FULL_DISK);
    Path data = folder.resolve("full");
    try (SmallDisk disk = new SmallDisk(data);
        EmbeddedSite site = new EmbeddedSite(data, disk)) {
      run(site, faults, 0.05);
    }
  }

  /** The short run deals this share of the blows, and one just after each segment is published. */
  private static void run(EmbeddedSite site, List<Fault> faults, double share) throws Exception {
    site.runner().launch();
    ORDERS.install(site.runner().shell(), Map.of());
    Predicate<InjectedFault> few =
        blow ->
            blow.step().equals(PUBLISH)
                ? blow.moment() == InjectedFault.Moment.END
                : CrashDriver.lot(blow) < share;
    List<String> landed = new CrashDriver(site, ORDERS, faults, few).run(Algorithm.PARTITIONED);
    if (CrashDriver.isShortRun()) {
      assertThat(landed).filteredOn(blow -> blow.contains(PUBLISH)).hasSize(2);
    }
  }
}
