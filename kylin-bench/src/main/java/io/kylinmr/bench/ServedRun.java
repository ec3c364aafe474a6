package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;

import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The whole {@code build} command, on a server that has already built the cube twice. */
public final class ServedRun {
  private static final int WARM_UP_BUILDS = 2;

  private ServedRun() {}

  /** Takes the rows' file, the installation, a scratch folder, the report's file and a workload. */
  public static void main(String[] args) throws IOException {
    BenchCube cube = new BenchCube(Workload.valueOf(args[4]), Path.of(args[0]));
    Path scratch = Path.of(args[2]);
    List<Run.Stage> stages;
    try (BenchServer server = new BenchServer(Path.of(args[1]), scratch)) {
      server.command("hive", "-e", String.join(";", cube.createTables()));
      server.command("tables", BenchCube.NAME, "--load", "DEFAULT." + BenchCube.FACT);
      server.apply(BenchCube.NAME, List.of(cube.model(""), cube.cube()));
      for (int build = 0; build < WARM_UP_BUILDS; build++) {
        server.command("build", BenchCube.NAME);
      }
      Laps laps = Laps.of(server.process());
      server.command("build", BenchCube.NAME);
      laps.end("kylin.sh build", true);
      stages = laps.stages();
    }
    Path data = scratch.resolve("data");
    try (Kylin kylin = Kylin.open(data, Settings.DEFAULTS)) {
      checkState(kylin.jobs().list().size() > WARM_UP_BUILDS, "The timed command built nothing.");
      KylinMrRun.readBack(kylin, data, stages).write(Path.of(args[3]));
    }
    System.exit(0);
  }
}
