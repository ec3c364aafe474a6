package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.ApplyView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "apply",
    description = "Check and save definition files, all or nothing.",
    footer = Subcommand.EXAMPLE + "apply my-definitions --project shop")
final class ApplyCommand extends DataCommand {
  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description =
          "JSON files, or folders of them; or one metadata backup of Kylin's, of which what cannot be applied is skipped.")
  List<Path> paths = new ArrayList<>();

  @Option(
      names = "--project",
      paramLabel = "NAME",
      description = "Where they go, if the files do not say. Of a backup, the one project to take.")
  @Nullable String project;

  @Option(names = "--dry-run", description = "Only check them.")
  boolean dryRun;

  private final DefinitionFiles files = new DefinitionFiles();
  private boolean isBackup;

  @Override
  void prepare() throws IOException {
    isBackup = paths.size() == 1 && MetaBackup.isIn(paths.get(0));
    if (!isBackup) {
      for (Path path : paths) {
        files.add(path, terminal());
      }
    }
  }

  @Override
  int run(Rest rest) throws IOException {
    JsonNode result =
        isBackup
            ? MetaBackup.apply(rest, paths.get(0), "", project, dryRun)
            : files.apply(rest, project, dryRun);
    ApplyView.print(terminal(), format, result);
    if (dryRun) {
      note((isBackup ? "" : "The files are valid. ") + "Nothing was saved, because of --dry-run.");
    }
    return MetaBackup.exitCodeOf(result);
  }
}
