package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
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

  private final ObjectNode body = Rest.body();

  void prepare() throws IOException {
    if (names.isEmpty()) {
      throw CommandException.mistake("Give a cube's name, or a cube_desc file.");
    }
    body.put("start", start).put("end", end).put("project", project);
    if (names.size() == 1 && names.get(0).matches("\\w*")) {
      return;
    }
    for (String name : names) {
      String text = TextFile.read(Path.of(name)).text();
      String field = text.contains("\"fact_table\"") ? "modelDescData" : "cubeDescData";
      if (body.replace(field, body.textNode(text)) != null) {
        throw CommandException.mistake(
            "Of two files, one must be a cube_desc and the other its model.");
      }
    }
    if (!body.has("cubeDescData")) {
      throw CommandException.mistake(
          "%s is a model. Give the cube_desc's file too.".formatted(names.get(0)));
    }
  }

  /** The cube's name, unless it was given as files. */
  Optional<String> savedCube() {
    return body.has("cubeDescData") ? Optional.empty() : Optional.of(names.get(0));
  }

  /** The text of the model's file, if one was given. */
  Optional<String> model() {
    return Optional.ofNullable(body.path("modelDescData").textValue());
  }

  JsonNode ask(Rest rest, String what, ObjectNode more) throws IOException {
    String path =
        body.has("cubeDescData") ? "/design/" : "/cubes/" + Rest.escape(names.get(0)) + "/";
    return rest.post(path + what, more.setAll(body));
  }
}
