package io.kylinmr.cli.command;

import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.DoctorProcess;
import io.kylinmr.cli.client.DoctorProcess.Finding;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.output.Rows;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description =
        "Check Java, HDFS, YARN, Hive, HBase and our rights, and say how to fix what fails.",
    footer = Subcommand.EXAMPLE + "doctor")
final class DoctorCommand extends FormattedCommand {
  private static final int MAX_SECONDS = 3600;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "The time that each check may take (default 30).")
  int seconds = 30;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (seconds < 1 || seconds > MAX_SECONDS) {
      throw CommandException.mistake(
          "--timeout is %d, but must be from 1 to %d seconds.".formatted(seconds, MAX_SECONDS));
    }
    terminal().status("Checking...");
    List<Finding> findings = DoctorProcess.run(kylin().server(), seconds, kylin().settings());
    Rows rows = new Rows("check", "status", "detail");
    findings.forEach(finding -> rows.add(finding.check(), finding.status(), finding.detail()));
    print(Json.tree(findings), rows);
    return findings.stream().allMatch(finding -> finding.status().equals("ok"))
        ? 0
        : CommandException.FAILURE;
  }
}
