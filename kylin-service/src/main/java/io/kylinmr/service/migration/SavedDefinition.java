package io.kylinmr.service.migration;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.catalog.IdentifiedFile;
import io.kylinmr.catalog.Reference;
import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One file of a backup's folders of definitions.
 *
 * @param name as the file spells it, or else as the file is called
 * @param references a project's members, or what any other definition is built on
 * @param given null if the file cannot be read
 * @param state null but for a cube/ file that can be read
 * @param problem why it cannot be read; empty if it can
 */
record SavedDefinition(
    String path,
    DefinitionKind kind,
    String name,
    List<Reference> references,
    @Nullable IdentifiedFile given,
    @Nullable KylinCube state,
    String problem) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** {@code kind} is that of the file's folder. */
  static SavedDefinition read(Path backup, Path file, DefinitionKind kind) {
    String path = Skipped.oneLine(backup.relativize(file).toString());
    String fileName = file.getFileName().toString().replaceFirst("(?i)(--\\w+)?\\.json$", "");
    String problem;
    try {
      KylinCube state =
          kind == DefinitionKind.CUBE ? JSON.readValue(file.toFile(), KylinCube.class) : null;
      Findings findings = new Findings(path, true);
      IdentifiedFile given =
          IdentifiedFile.identify(contentOf(path, file, state), findings).orElse(null);
      if (given != null && !given.name().isEmpty()) {
        return new SavedDefinition(
            path, given.kind(), given.name(), given.references(), given, state, "");
      }
      problem = findings.errors().stream().findFirst().orElse(path + ": It has no name.");
    } catch (InvalidInputException e) {
      problem = String.valueOf(e.getMessage());
    } catch (JsonProcessingException e) {
      problem =
          "%s: line %d: This is not the JSON of a cube."
              .formatted(path, e.getLocation() == null ? 1 : e.getLocation().getLineNr());
    } catch (IOException e) {
      problem = "%s cannot be read. Check its permissions.".formatted(path);
    }
    List<Reference> likely =
        kind == DefinitionKind.CUBE
            ? List.of(new Reference(DefinitionKind.CUBE_DESC, fileName))
            : List.of();
    return new SavedDefinition(path, kind, fileName, likely, null, null, problem);
  }

  private static DefinitionFile contentOf(String path, Path file, @Nullable KylinCube state)
      throws IOException {
    if (state != null && state.hasSegments()) {
      return new DefinitionFile(path, state.definition());
    }
    if (Files.size(file) > JsonText.MAX_LENGTH) {
      throw new InvalidInputException(path + " is over the limit of 16 MiB for a definition.");
    }
    return DefinitionFile.decode(path, Files.readAllBytes(file));
  }

  Reference self() {
    return new Reference(kind, name);
  }

  Optional<String> field(String field) {
    return Optional.ofNullable(given).flatMap(file -> file.root().get(field).text());
  }

  /** What reports call it: to a user, a cube's two files are one thing. */
  String label() {
    return (kind == DefinitionKind.CUBE ? DefinitionKind.CUBE_DESC : kind).label();
  }
}
