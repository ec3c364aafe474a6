package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import io.javalin.http.Context;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.catalog.IdentifiedFile;
import io.kylinmr.catalog.SegmentEffect;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.security.DefinitionRights;
import io.kylinmr.spi.source.SourceSql;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Judges a definition while someone writes it. A fault in it is an answer, not a refusal. */
public record DraftRoutes(Catalog catalog, SourceSql sourceSql) implements Routes {
  /**
   * @param creating whether it is meant to be new, so that its name must be free
   * @param with other definitions that would be saved together with it
   */
  private record DraftBody(
      @Nullable String project,
      @Nullable String text,
      boolean creating,
      @Nullable List<@Nullable String> with) {}

  private static final String FILE = "draft";
  private static final Pattern FINDING =
      Pattern.compile(
          "(?:draft|(cube|model)(?:_desc)?/(\\w+)\\.json): (?:([a-z_]+(?:[.\\[]\\S*)?): )?(.*)",
          Pattern.DOTALL);

  @Override
  public void addTo(Api api) {
    api.post(
            "/definitions/check",
            Access.admin(Target.PROJECT_FIELD),
            "Lists a definition's problems by field, and saves nothing")
        .largeBody()
        .answer(DraftBody.class, this::check);
  }

  private JsonNode check(Context request, DraftBody body) throws IOException {
    String project = Api.project(request);
    ObjectNode json = Api.object();
    ArrayNode problems = json.putArray("problems");
    ArrayNode notes = json.putArray("notes");
    DefinitionFile written = new DefinitionFile(FILE, Api.required(body.text(), "text"));
    DefinitionFile draft = body.creating() ? underAFreeName(project, written, problems) : written;
    List<DefinitionFile> files = new ArrayList<>(List.of(draft));
    for (String text : Objects.requireNonNullElse(body.with(), List.<String>of())) {
      files.add(companion(Api.required(text, "each of with")));
    }
    Catalog.Preview preview;
    try {
      preview = catalog.preview(files, project, new DefinitionRights(Api.caller(request)));
    } catch (InvalidInputException e) {
      problemsIn(String.valueOf(e.getMessage())).forEach(text -> problems.add(finding(text)));
      return json;
    }
    preview.result().notes().stream()
        .filter(note -> note.startsWith(FILE + ": "))
        .forEach(note -> notes.add(finding(note)));
    for (SegmentEffect effect : preview.effects()) {
      if (effect.refuses()) {
        problems.add(finding(effect.field(), effect.text() + "\n" + SegmentEffect.WAY_OUT));
      } else {
        notes.add(finding(effect.field(), effect.text()).put("segments", true));
      }
    }
    IdentifiedFile own = identify(draft).orElseThrow();
    preview.result().items().stream()
        .filter(item -> item.kind() == own.kind() && item.name().equalsIgnoreCase(own.name()))
        .forEach(item -> json.put("outcome", item.outcome().name().toLowerCase(Locale.ROOT)));
    preview.cubes().stream()
        .map(DeclaredCube::definition)
        .filter(cube -> own.kind() == DefinitionKind.CUBE_DESC)
        .filter(cube -> cube.name().equalsIgnoreCase(own.name()))
        .forEach(
            cube ->
                json.put("cuboid_count", cube.cuboids().parents().size() + 1)
                    .put("sql", sourceSql.select(cube)));
    return json;
  }

  /** Under a name that is taken, it would be judged as a change of the other definition. */
  private DefinitionFile underAFreeName(String project, DefinitionFile draft, ArrayNode problems)
      throws IOException {
    IdentifiedFile file = identify(draft).orElse(null);
    if (file == null || !catalog.isTaken(project, file.kind(), file.name())) {
      return draft;
    }
    problems.add(
        finding(
            "name",
            "That name is taken by another %s. Choose another.".formatted(file.kind().label())));
    String free = file.name();
    while (catalog.isTaken(project, file.kind(), free)) {
      free += "_";
    }
    return new DefinitionFile(FILE, JsonText.with(draft.text(), "name", free));
  }

  /** It gets the path that its problems would have if it were stored. */
  private static DefinitionFile companion(String text) {
    String path =
        identify(new DefinitionFile("with", text))
            .map(file -> file.kind().folder() + "/" + file.name() + ".json")
            .orElse("with");
    return new DefinitionFile(path, text);
  }

  private static Optional<IdentifiedFile> identify(DefinitionFile file) {
    return IdentifiedFile.identify(file, new Findings(file.path(), false));
  }

  /** A refusal is one problem, or a heading with the problems indented below it. */
  private static List<String> problemsIn(String refusal) {
    List<String> parts = Splitter.on("\n  ").splitToList(refusal);
    return parts.size() == 1 ? parts : parts.subList(1, parts.size());
  }

  private static ObjectNode finding(String text) {
    Matcher parts = FINDING.matcher(text);
    if (!parts.matches()) {
      return finding(null, text);
    }
    return parts.group(1) == null
        ? finding(parts.group(3), parts.group(4))
        : finding(
            null,
            "The %s '%s' would not fit, and must change first: %s"
                .formatted(parts.group(1), parts.group(2), parts.group(4)));
  }

  private static ObjectNode finding(@Nullable String field, String message) {
    return Api.object().put("field", field).put("message", message);
  }
}
