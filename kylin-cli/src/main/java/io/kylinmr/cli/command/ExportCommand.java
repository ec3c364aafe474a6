package io.kylinmr.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Write a project's definitions to a folder, in Kylin's layout.",
    footer = Subcommand.EXAMPLE + "export sample my-definitions")
final class ExportCommand extends DataCommand {
  @Parameters(index = "0", paramLabel = "PROJECT", description = "The project's name.")
  String project = "";

  @Parameters(
      index = "1",
      paramLabel = "DIR",
      description = "The folder; it is created if need be.")
  Path folder = Path.of("");

  @Option(names = "--force", description = "Overwrite files that differ.")
  boolean force;

  @Override
  int run(Rest rest) throws IOException {
    Map<Path, byte[]> files = new LinkedHashMap<>();
    for (Map.Entry<String, String> file : SavedDefinitions.of(rest, project).entrySet()) {
      Path target = folder.resolve(file.getKey());
      byte[] content = file.getValue().getBytes(UTF_8);
      if (!force && Files.exists(target) && !Arrays.equals(Files.readAllBytes(target), content)) {
        throw CommandException.mistake(
            "%s is there already and differs, so nothing was written. Choose another folder, or pass --force."
                .formatted(target));
      }
      files.put(target, content);
    }

    Rows rows = new Rows("file");
    for (Map.Entry<Path, byte[]> file : files.entrySet()) {
      Files.createDirectories(file.getKey().resolveSibling(""));
      Files.write(file.getKey(), file.getValue());

      rows.add(file.getKey());
    }
    return print(Json.tree(files.keySet().stream().map(Path::toString).toList()), rows);
  }
}
