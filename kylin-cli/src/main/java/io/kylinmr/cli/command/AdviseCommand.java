package io.kylinmr.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.AdviceResponse;
import io.kylinmr.api.ApplyResponse;
import io.kylinmr.api.DesignRequests.SqlBody;
import io.kylinmr.api.DesignResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.AdviceView;
import io.kylinmr.cli.shell.Statements;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "advise",
    description = "Propose a smaller or faster cube, or design one for a file of queries.",
    footer = {
      "%nNothing changes without --apply, or an apply of the output.",
      Subcommand.EXAMPLE + "advise sample_sales --output better.json",
      "  kylin.sh advise --project shop --from-sql queries.sql --apply"
    })
final class AdviseCommand extends DataCommand {
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,18}(?:\\.\\d+)?) ?([KMGT]?)B?");

  private static final DateTimeFormatter COPY_NAME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd_HHmmss_", Locale.ROOT);

  @Mixin DesignSubject subject = new DesignSubject();

  @Option(
      names = "--from-sql",
      paramLabel = "FILE",
      description = "Design a model and a cube for these queries.")
  @Nullable Path sqlFile;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "With --from-sql, what to call them. Default: the fact table's name.")
  @Nullable String name;

  @Option(
      names = "--budget",
      paramLabel = "SIZE",
      description = "The most that the cube may take, such as 500MB.")
  @Nullable String budget;

  @Option(
      names = "--only",
      paramLabel = "ID",
      description =
          "Take just this proposal. It may be repeated. One that publishes single rows is taken only so.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--output",
      paramLabel = "PATH",
      description =
          "Write the cube_desc to this file; with --from-sql, the definitions to this folder.")
  @Nullable Path output;

  @Option(names = "--apply", description = "Save the definitions, as apply would.")
  boolean apply;

  private @Nullable Long budgetBytes;
  private List<String> queries = List.of();

  @Override
  void prepare() throws IOException {
    if (budget != null) {
      budgetBytes = bytesOf(budget);
    }
    if (sqlFile == null) {
      if (name != null) {
        throw CommandException.mistake("--name goes only with --from-sql.");
      }
      subject.prepare();

      return;
    }
    if (subject.project == null
        || !subject.names.isEmpty()
        || !only.isEmpty()
        || subject.start != null
        || subject.end != null) {
      throw CommandException.mistake(
          "--from-sql needs --project, and takes no cube, --only, --start or --end.");
    }
    queries = Statements.of(DesignFiles.readSql(sqlFile));
    if (queries.isEmpty()) {
      throw CommandException.mistake(
          "%s has no query. Separate queries with semicolons.".formatted(sqlFile));
    }
  }

  private static long bytesOf(String size) {
    Matcher parts = SIZE.matcher(size);
    if (!parts.matches()) {
      throw CommandException.mistake(
          "'%s' is not a size. Write one like 500MB or 2GB.".formatted(size));
    }
    int unit =
        parts.group(2).isEmpty() ? 0 : "KMGT".indexOf(parts.group(2).toUpperCase(Locale.ROOT)) + 1;
    return Math.round(Double.parseDouble(parts.group(1)) * Math.pow(1024, unit));
  }

  @Override
  int run(Rest rest) throws IOException {
    return sqlFile == null ? improve(rest) : design(rest);
  }

  private int improve(Rest rest) throws IOException {
    JsonNode json = subject.ask(rest, "advise", budgetBytes, only.isEmpty() ? null : only);
    AdviceResponse advice = Json.as(json, AdviceResponse.class);
    report(json, AdviceView.rows(advice), AdviceView.report(advice));
    advice.notes().forEach(this::remark);
    JsonNode cubeDesc = Json.tree(advice.cubeDesc());
    String text = DesignFiles.textOf(cubeDesc);
    String project = advice.project();
    String descriptor = advice.after().cube();
    String cube = subject.savedCube().orElse(descriptor);
    if (output != null) {
      DesignFiles.write(output, text);
      note("Wrote %s.".formatted(output));
    }
    if (apply) {
      Map<String, String> files =
          new LinkedHashMap<>(Map.of("cube_desc/" + descriptor + ".json", text));

      String modelName =
          cubeDesc.path(cubeDesc.hasNonNull("model") ? "model" : "model_name").asText();
      subject.model().ifPresent(model -> files.put("model_desc/" + modelName + ".json", model));
      Optional<Path> copies = keepCopies(rest, project, files.keySet());
      save(rest, project, files);
      note("Saved. `optimize %s` brings its segments up to date.".formatted(cube));
      copies.ifPresent(
          folder ->
              note(
                  "To get the old definition back: "
                      + SavedDefinitions.howToApply(folder, project)));
    } else if (!advice.proposals().isEmpty()) {
      note(
          output == null
              ? "Nothing has changed. --output writes the definition, and --apply saves it."
              : "Nothing has changed. Next: `apply %s --project %s`, then `optimize %s`."
                  .formatted(output, project, cube));
    }
    return 0;
  }

  private int design(Rest rest) throws IOException {
    JsonNode json =
        rest.post("/design/from_sql", new SqlBody(subject.project, queries, name, budgetBytes));
    DesignResponse design = Json.as(json, DesignResponse.class);
    report(json, AdviceView.rows(design), AdviceView.report(design));
    design.notes().forEach(this::remark);
    Map<String, String> files = new LinkedHashMap<>();
    List<String> builds = new ArrayList<>();
    for (DesignResponse.Cube cube : design.cubes()) {
      builds.add("`build " + cube.name() + "`");
      JsonNode model = Json.tree(cube.modelDesc());
      files.put("model_desc/" + model.path("name").asText() + ".json", DesignFiles.textOf(model));
      files.put(
          "cube_desc/" + cube.name() + ".json", DesignFiles.textOf(Json.tree(cube.cubeDesc())));
    }
    if (files.isEmpty()) {
      throw CommandException.failure("There is no cube to design for these queries.");
    }
    if (output != null) {
      for (Map.Entry<String, String> file : files.entrySet()) {
        DesignFiles.write(output.resolve(file.getKey()), file.getValue());
        note("Wrote %s.".formatted(output.resolve(file.getKey())));
      }
    }
    if (apply) {
      save(rest, requireNonNull(subject.project), files);
      note("Saved. Next: %s.".formatted(String.join(", ", builds)));
    } else {
      note(
          output == null
              ? "Nothing was saved. --output writes the definitions, and --apply saves them."
              : "Nothing was saved. Next: `apply %s --project %s`, then %s."
                  .formatted(output, subject.project, String.join(", ", builds)));
    }
    return 0;
  }

  /** The server keeps only the latest definition. Empty if none of these would be replaced. */
  private Optional<Path> keepCopies(Rest rest, String project, Set<String> paths)
      throws IOException {
    Map<String, String> saved = SavedDefinitions.of(rest, project);
    List<String> replaced = paths.stream().filter(saved::containsKey).toList();
    if (replaced.isEmpty()) {
      return Optional.empty();
    }
    Path folder =
        Files.createTempDirectory(
            Files.createDirectories(kylin().server().data().resolve("replaced")),
            COPY_NAME.format(LocalDateTime.now(ZoneId.systemDefault())));
    for (String path : replaced) {
      DesignFiles.write(folder.resolve(path), requireNonNull(saved.get(path)));
    }
    return Optional.of(folder);
  }

  private void save(Rest rest, String project, Map<String, String> texts) throws IOException {
    DefinitionFiles files = new DefinitionFiles();
    texts.forEach((path, text) -> files.add(path, text.getBytes(UTF_8)));
    Json.as(files.apply(rest, project, false), ApplyResponse.class).notes().forEach(this::note);
  }
}
