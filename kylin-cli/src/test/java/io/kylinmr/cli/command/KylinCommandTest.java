package io.kylinmr.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cli.client.LocalServer;
import io.kylinmr.cli.output.Terminal;
import io.kylinmr.cli.shell.Input;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** What is decided before any server starts. */
class KylinCommandTest {
  @TempDir Path folder;
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void everyCommandHasAnExampleAndIsInTheManual() throws IOException {
    String manual =
        Files.readString(Path.of(System.getProperty("kylin.test.root"), "docs/commands.md"));
    Set<String> names = new CommandLine(command()).getSubcommands().keySet();
    assertThat(names).contains("sample", "cancel");
    for (String name : names) {
      out.getBuffer().setLength(0);
      assertThat(command().execute(name, "--help")).isZero();
      assertThat(out.toString()).containsPattern("Example:\n  kylin.sh .*" + name);
      assertThat(manual).contains("| `" + name);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "biuld sales | Did you mean 'build'?",
        "build | Missing required parameter: 'CUBE'",
        "refresh c --stale --end today | not both",
        "rollback c last | OPERATION",
        "delete-segment c | 'NAME'",
        "org.apache.kylin.tool.StorageCleanupJob -delete maybe | not a boolean",
        "org.apache.kylin.tool.job.CubeBuildingCLI -cube c | --endTime",
        "cubes --format xml | --format",
        "-D novalue cubes | KEY=VALUE",
        "org.apache.kylin.engine.mr.common.CubeStatsReader | kylin.sh stats --help",
        "apply no-such.json | Cannot use no-such.json: there is no such file",
        "import no-such.csv --project p | no-such.csv: there is no such file",
        "import pom.xml ./pom.xml --project p | named twice",
        "import a.csv --project p --append --replace | not both",
        "restore no-such | Cannot use no-such: there is no such file",
        "metastore | metastore.sh backup [PREFIX]",
        "metastore backup --all | metastore.sh backup [PREFIX]",
        "metastore clean --delete true | kylin.sh cleanup",
        "metastore restore src | There are no definitions in src",
        "query p ; | The SQL is empty",
        "user | list, add, remove",
        "user add ann secret-word | Unmatched argument",
        "user grant ann sales | a PROJECT and a ROLE",
        "user grant ann sales boss | ROLE",
        "user revoke ann sales --server-admin | either a PROJECT or",
        "estimate | a cube's name, or a cube_desc file",
        "estimate no-such.json | no-such.json: there is no such file",
        "advise c --budget lots | is not a size",
        "advise --from-sql pom.xml | needs --project",
        "hive | either -e SQL or -f FILE"
      })
  void aMistakeExitsWithTwoAndStartsNothing(String call, String message) {
    assertThat(command().execute(call.split(" "))).isEqualTo(2);
    assertThat(err.toString()).contains(message).doesNotContain("\tat ");
    assertThat(out.toString()).isEmpty();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void withoutAServerStatusFailsAndStopSucceeds() {
    assertThat(command().execute("status")).isEqualTo(1);
    assertThat(command().execute("stop")).isZero();
    assertThat(folder).isEmptyDirectory();
  }

  private KylinCommand command() {
    return new KylinCommand(
        new LocalServer(folder, folder.resolve("data")),
        new Input(InputStream.nullInputStream(), false),
        new Terminal(new PrintWriter(out), new PrintWriter(err), false));
  }
}
