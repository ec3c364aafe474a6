package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.DefinitionRequests.ApplyBody;
import io.kylinmr.api.DefinitionRequests.FileBody;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Terminal;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the definition files that some paths name, and puts them in a request. */
final class DefinitionFiles {
  /** Encoded, this much still fits the server's limit on a request. */
  private static final int MAX_BYTES = 20 << 20;

  private final List<FileBody> files = new ArrayList<>();
  private final Set<Path> seen = new HashSet<>();
  private long bytes;

  /** A file, or the definitions in and under a folder. */
  void add(Path path, Terminal terminal) throws IOException {
    for (Path file : Files.isDirectory(path) ? under(path, terminal) : List.of(path)) {
      if (seen.add(file.toAbsolutePath().normalize())) {
        try (InputStream in = Files.newInputStream(file)) {
          add(file.toString(), in.readNBytes(MAX_BYTES + 1));
        }
      }
    }
  }

  void add(String path, byte[] content) {
    bytes += content.length;
    if (bytes > MAX_BYTES) {
      throw CommandException.mistake(
          "With %s the files pass %s, the most that one apply takes. Name only definition files."
              .formatted(path, Units.size(MAX_BYTES)));
    }
    files.add(new FileBody(path, Base64.getEncoder().encodeToString(content)));
  }

  JsonNode apply(Rest rest, @Nullable String project, boolean dryRun) throws IOException {
    return rest.post("/definitions", new ApplyBody(files, project, dryRun));
  }

  private static List<Path> under(Path folder, Terminal terminal) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      for (Path entry : (Iterable<Path>) all::iterator) {
        String name = ("/" + folder.relativize(entry)).toLowerCase(Locale.ROOT);
        // Hidden files and folders belong to editors, version control and macOS.
        if (name.contains("/.")) {
          continue;
        }
        if (MetaBackup.isFromKylin(entry)) {
          throw CommandException.mistake(
              "%s is a metadata backup. Apply that folder by itself.".formatted(entry));
        } else if (name.endsWith(".json") && Files.isRegularFile(entry)) {
          found.add(entry);
        } else if (name.endsWith(".json.txt")) {
          terminal.note(
              "%s is passed over. If it is a definition, end its name with .json."
                  .formatted(entry));
        }
      }
    }
    if (found.isEmpty()) {
      throw CommandException.mistake("There is no .json file in or under %s.".formatted(folder));
    }
    return found.stream().sorted().toList();
  }
}
