package io.kylinmr.cli.command;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cli.output.Terminal;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has. Its result is its exit code. */
abstract class Subcommand implements Callable<Integer> {
  static final String EXAMPLE = "%nExample:%n  kylin.sh ";

  @Spec @Nullable CommandSpec spec;

  final KylinCommand kylin() {
    return (KylinCommand) requireNonNull(spec).root().userObject();
  }

  final Terminal terminal() {
    return kylin().terminal();
  }

  final void note(String text) {
    terminal().note(text);
  }
}
