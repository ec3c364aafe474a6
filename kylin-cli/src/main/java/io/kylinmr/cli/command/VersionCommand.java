package io.kylinmr.cli.command;

import picocli.CommandLine.Command;

@Command(
    name = "version",
    description = "Print the version.",
    footer = Subcommand.EXAMPLE + "version")
final class VersionCommand extends Subcommand {
  @Override
  public Integer call() {
    kylin().noteUnusedSettings();
    terminal().result(text());
    return 0;
  }

  static String text() {
    return "Kylin MR " + VersionCommand.class.getPackage().getImplementationVersion();
  }
}
