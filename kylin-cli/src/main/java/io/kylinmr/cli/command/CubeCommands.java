package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.api.CubeRequests.CloneBody;
import io.kylinmr.api.CubeRequests.DeleteSegmentsBody;
import io.kylinmr.api.CubeResponse;
import io.kylinmr.api.OperationResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.HistoryView;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Rows.Quantity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that list cubes, or change one without a job. */
final class CubeCommands {
  private CubeCommands() {}

  @Command(
      name = "cubes",
      description = "List the cubes.",
      footer = Subcommand.EXAMPLE + "cubes --format csv")
  static final class ListCubes extends DataCommand {
    @Override
    int run(Rest rest) throws IOException {
      JsonNode cubes = rest.get("/cubes");
      return print(cubes, rowsOf(cubes));
    }
  }

  /** A command that changes a cube at once, and prints the cube. */
  abstract static class CubeChangeCommand extends DataCommand {
    @Mixin CubeName cube = new CubeName();

    final int reportChange(JsonNode changed, String... lines) throws IOException {
      if (format != Format.TABLE) {
        print(changed, rowsOf(List.of(changed)));
      }
      Stream.of(lines).forEach(this::remark);
      return 0;
    }

    /** Says what the latest operation of this kind retired, and how to get it back. */
    final int reportRetirement(Rest rest, JsonNode changed, String kind) throws IOException {
      OperationResponse operation =
          Json.list(rest.get(cube.path() + "/history"), OperationResponse.class).stream()
              .filter(past -> past.operation().equals(kind))
              .reduce((earlier, later) -> later)
              .orElseThrow();
      return operation.retired().isEmpty()
          ? reportChange(changed, cube + " had no segments.")
          : reportChange(
              changed,
              HistoryView.retirement(operation),
              HistoryView.howToUndo(cube.name, operation));
    }
  }

  @Command(
      name = "enable",
      description = "Let a cube answer queries.",
      footer = Subcommand.EXAMPLE + "enable sample_sales")
  static final class Enable extends CubeChangeCommand {
    @Override
    int run(Rest rest) throws IOException {
      return reportChange(
          rest.put(cube.path() + "/enable"), cube + " is enabled, and answers queries.");
    }
  }

  @Command(
      name = "disable",
      description = "Keep a cube from answering queries. Its segments stay.",
      footer = Subcommand.EXAMPLE + "disable sample_sales")
  static final class Disable extends CubeChangeCommand {
    @Override
    int run(Rest rest) throws IOException {
      return reportChange(
          rest.put(cube.path() + "/disable"),
          cube + " is disabled, and answers no queries.",
          "To undo: kylin.sh enable " + cube);
    }
  }

  @Command(
      name = "clone",
      description = "Copy a cube's definition under a new name, without segments.",
      footer = Subcommand.EXAMPLE + "clone sample_sales sales_trial")
  static final class Clone extends CubeChangeCommand {
    @Parameters(index = "1", paramLabel = "NEW", description = "The copy's name.")
    String copy = "";

    @Override
    int run(Rest rest) throws IOException {
      return reportChange(
          rest.put(cube.path() + "/clone", new CloneBody(copy, null)),
          "%s is a copy of %s, without segments. Next: kylin.sh build %s"
              .formatted(copy, cube, copy));
    }
  }

  @Command(
      name = "delete-segment",
      description = "Retire segments, all or none, so that one rollback brings them back.",
      footer =
          Subcommand.EXAMPLE + "delete-segment sample_sales 20240101000000_20240201000000 --force")
  static final class DeleteSegment extends CubeChangeCommand {
    private static final String STILL_ENABLED = "Please disable the cube first.";

    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "NAME",
        description = "A segment's name or uuid.")
    List<String> segments = new ArrayList<>();

    @Option(names = "--force", description = "Delete from an enabled cube, which goes on serving.")
    boolean force;

    @Override
    int run(Rest rest) throws IOException {

      try {
        return reportRetirement(
            rest,
            rest.put(
                cube.path() + "/delete_segments",
                new DeleteSegmentsBody(new ArrayList<>(segments), force)),
            "delete");
      } catch (CommandException refusal) {
        String message = String.valueOf(refusal.getMessage());
        throw message.endsWith(STILL_ENABLED)
            ? CommandException.mistake(
                message + "\nOr pass --force, and the cube goes on serving its other segments.")
            : refusal;
      }
    }
  }

  @Command(
      name = "purge",
      description = "Retire all segments of a disabled cube.",
      footer = Subcommand.EXAMPLE + "purge sample_sales")
  static final class Purge extends CubeChangeCommand {
    @Override
    int run(Rest rest) throws IOException {

      return reportRetirement(rest, rest.put(cube.path() + "/purge"), "purge");
    }
  }

  @Command(
      name = "drop",
      description = "Delete a cube, and retire its segments.",
      footer = Subcommand.EXAMPLE + "drop sales_trial")
  static final class Drop extends CubeChangeCommand {
    @Override
    int run(Rest rest) throws IOException {

      JsonNode json = rest.get(cube.path());
      CubeResponse dropped = Json.as(json, CubeResponse.class);
      String name = dropped.name();
      String project = dropped.project();
      // The server forgets the definition, and without one the segments cannot come back.
      Path copy =
          Files.createDirectories(kylin().server().data().resolve("dropped"))
              .resolve(name + ".json");
      Files.writeString(copy, definition(rest, project, name));
      rest.delete(cube.path());

      List<String> lines = new ArrayList<>();
      lines.add("Dropped %s. To undo, while history keeps its segments:".formatted(name));
      lines.add("  " + SavedDefinitions.howToApply(copy, project));
      if (!dropped.segments().isEmpty()) {
        lines.add("  kylin.sh rollback " + name);
        lines.add("  kylin.sh enable " + name);
      }
      return reportChange(json, lines.toArray(String[]::new));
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

  private static Rows rowsOf(Iterable<JsonNode> cubes) throws IOException {
    Rows rows =
        new Rows("cube", "project", "model", "status", "cuboids", "segments", "rows", "size");
    for (CubeResponse cube : Json.list(cubes, CubeResponse.class)) {
      rows.add(
          cube.name(),
          cube.project(),
          cube.model(),
          cube.status().equals("READY") && cube.segments().isEmpty() ? "EMPTY" : cube.status(),
          Quantity.count(cube.cuboidCount()),
          Quantity.count(cube.segments().size()),
          Quantity.count(cube.inputRecordsCount()),
          Quantity.bytes(cube.sizeBytes()));
    }
    return rows;
  }
}
