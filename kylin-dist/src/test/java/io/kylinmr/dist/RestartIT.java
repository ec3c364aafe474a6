package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class RestartIT {
  private static final String ADVICE = "To put them in force: kylin.sh restart";

  @Test
  void changedSettingsArePointedOutUntilARestart(@TempDir Path folder) throws Exception {
    Path conf = Files.createDirectory(folder.resolve("conf"));
    Files.writeString(conf.resolve("kylin.properties"), "kylin.server.port=0\n");
    Shell shell =
        new Shell(folder.resolve("data"), List.of("env", "KYLIN_CONF=" + conf, Shell.KYLIN));
    try {
      assertThat(shell.run("restart")).contains("PostgreSQL's clients");
      ProcessHandle first = shell.server();
      Files.writeString(conf.resolve("kylin.properties.override"), "kylin.server.postgres-port=-1");

      assertThat(shell.start("segments", "none").exits(2).err()).contains(ADVICE);
      assertThat(shell.start("start").exits(0).err()).containsOnlyOnce(ADVICE);
      assertThat(shell.start("cubes").exits(0).err()).doesNotContain(ADVICE);

      Shell.Call restart = shell.start("restart").exits(0);
      assertThat(restart.out() + restart.err()).doesNotContain("PostgreSQL's clients", ADVICE);
      assertThat(shell.server()).isNotEqualTo(first);
    } finally {
      shell.run("stop");
    }
  }
}
