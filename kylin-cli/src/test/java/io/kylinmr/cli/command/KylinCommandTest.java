package io.kylinmr.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cli.client.LocalServer;
import io.kylinmr.cli.output.Terminal;
import io.kylinmr.cli.shell.Input;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is decided before any server starts. */
class KylinCommandTest {
  @TempDir Path folder;
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @ParameterizedTest
  @CsvSource({
    "help, Commands:",
    "help build, --every",
    "user grant --help, ROLE",
    "--version, Kylin MR"
  })
  void helpGoesToStandardOutput(String call, String expected) {
    assertThat(command().execute(call.split(" "))).isZero();
    assertThat(out.toString()).contains(expected);
  }

  @ParameterizedTest
  @CsvSource({"bu, build", "user gr, grant", "build sales --ev, --every"})
  void bashCompletes(String typed, String completed) throws Exception {
    assertThat(command().execute("completion")).isZero();
    Path script = Files.writeString(folder.resolve("completion"), out.toString());
    String press =
        """
        source "$0"; COMP_LINE="kylin.sh $1"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        $(complete -p kylin.sh | sed 's/.*-F //; s/ .*//'); printf %s "${COMPREPLY[*]}"
        """;

    Process bash = new ProcessBuilder("bash", "-c", press, script.toString(), typed).start();

    assertThat(bash.getInputStream()).hasContent(completed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "biuld sales | There is no command 'biuld'. Did you mean 'build'?",
        "sotp | Did you mean 'stop'?",
        "SEGMENT c | Did you mean 'segments'?",
        "user grnat | Did you mean 'grant'?",
        "build c --strat=today | There is no option '--strat'. Did you mean '--start'?",
        "query p select 1 | Put quotes",
        "build | Missing required parameter: 'CUBE'",
        "refresh c --stale --end today | not both",
        "refresh c --facts-only | goes with --stale",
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
        "user add ann secret-word | too many arguments",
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
