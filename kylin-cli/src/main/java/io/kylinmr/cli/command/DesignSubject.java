package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.DesignRequests.DraftBody;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The cube that estimate and advise look at: a saved one, or one in files. */
final class DesignSubject {
  @Parameters(
      paramLabel = "CUBE",
      arity = "0..2",
      description =
          "The cube's name, or a cube_desc file, with its model's file if that is not saved.")
  List<String> names = new ArrayList<>();

  @Option(names = "--project", paramLabel = "NAME", description = "The project of the files.")
  @Nullable String project;

  @Option(names = "--start", paramLabel = "TIME", description = "Only rows from this time on.")
  @Nullable String start;

  @Option(names = "--end", paramLabel = "TIME", description = "Only rows before this time.")
  @Nullable String end;

  private @Nullable String cubeText;
  private @Nullable String modelText;

  void prepare() throws IOException {
    if (names.isEmpty()) {
      throw CommandException.mistake("Give a cube's name, or a cube_desc file.");
    }

    if (names.size() == 1 && names.get(0).matches("\\w*")) {
      return;
    }
    for (String name : names) {
      String text = TextFile.read(Path.of(name)).text();
      boolean isModel = text.contains("\"fact_table\"");
      if ((isModel ? modelText : cubeText) != null) {
        throw CommandException.mistake(
            "Of two files, one must be a cube_desc and the other its model.");
      }
      if (isModel) {
        modelText = text;
      } else {
        cubeText = text;
      }
    }
    if (cubeText == null) {
      throw CommandException.mistake(
          "%s is a model. Give the cube_desc's file too.".formatted(names.get(0)));
    }
  }

  /** The cube's name, unless it was given as files. */
  Optional<String> savedCube() {
    return cubeText != null ? Optional.empty() : Optional.of(names.get(0));
  }

  /** The text of the model's file, if one was given. */
  Optional<String> model() {
    return Optional.ofNullable(modelText);
  }

  JsonNode ask(Rest rest, String what, @Nullable Long budget, @Nullable List<String> only)
      throws IOException {
    String path = cubeText != null ? "/design/" : "/cubes/" + Rest.escape(names.get(0)) + "/";
    return rest.post(
        path + what,
        new DraftBody(project, cubeText, modelText, start, end, /* reuse= */ false, budget, only));
  }
}
