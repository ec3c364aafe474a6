package io.kylinmr.cli.command;

import static java.util.Objects.requireNonNull;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

@Command(
    name = "completion",
    description = "Print a script that makes bash and zsh complete commands and options.",
    footer =
        Subcommand.EXAMPLE + "completion > ~/.local/share/bash-completion/completions/kylin.sh")
final class CompletionCommand extends Subcommand {
  @Override
  public Integer call() {
    kylin().noteUnusedSettings();
    CommandSpec root = requireNonNull(spec).root();
    terminal().result(AutoComplete.bash(root.name(), root.commandLine()));
    return 0;
  }
}
