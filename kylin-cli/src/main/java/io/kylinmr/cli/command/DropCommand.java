package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "drop",
    description = "Delete a cube, and retire its segments.",
    footer = Subcommand.EXAMPLE + "drop sales_trial")
final class DropCommand extends CubeChangeCommand {
  @Override
  int run(Session session) throws IOException {
    Rest rest = session.rest();
    JsonNode dropped = rest.get(cube.path());
    String name = dropped.path("name").asText();
    String project = dropped.path("project").asText();
    // The server forgets the definition, and without one the segments cannot come back.
    Path copy =
        Files.createDirectories(kylin().server().data().resolve("dropped")).resolve(name + ".json");
    Files.writeString(copy, definition(rest, project, name));
    rest.delete(cube.path());

    List<String> lines = new ArrayList<>();
    lines.add("Dropped %s. To undo, while history keeps its segments:".formatted(name));
    lines.add("  " + SavedDefinitions.howToApply(copy, project));
    if (!dropped.path("segments").isEmpty()) {
      lines.add("  kylin.sh rollback " + name);
      lines.add("  kylin.sh enable " + name);
    }
    return report(dropped, lines);
  }

  /** Under the cube's own name, a cube_desc needs no cube/ file beside it. */
  private static String definition(Rest rest, String project, String name) throws IOException {
    ObjectNode descriptor = (ObjectNode) rest.get("/cube_desc/" + Rest.escape(name) + "/desc");
    String written = SavedDefinitions.of(rest, project).get("cube_desc/" + name + ".json");
    return written != null && descriptor.path("name").asText().equalsIgnoreCase(name)
        ? written
        : DesignFiles.textOf(descriptor.put("name", name));
  }
}
