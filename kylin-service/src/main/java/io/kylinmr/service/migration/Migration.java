package io.kylinmr.service.migration;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ListMultimap;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.CatalogTransaction;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.catalog.IdentifiedFile;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.settings.OverridesReader;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.service.build.Times;
import io.kylinmr.service.security.Groups;
import io.kylinmr.service.security.Holder;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a backup's definitions, in one save, and Kylin's access lists.
 *
 * @param clock whose zone defines today
 * @param directory whether users log in by a directory
 */
public record Migration(
    Catalog catalog,
    CubeRepository cubes,
    Users users,
    OverridesReader overrides,
    Clock clock,
    boolean directory) {
  private static final int MOST_FILES_NAMED = 3;

  /**
   * What to apply.
   *
   * @param prefix a folder or a file of the backup; empty for all
   * @param project the one to take; or a new name, if the backup has only one
   * @param fromKylin whether to skip what cannot be applied. Otherwise that stops everything
   */
  public record Request(
      Path backup, String prefix, @Nullable String project, boolean fromKylin, boolean dryRun) {}

  /** What was taken, what was not, and what is left to build. */
  public record Report(ApplyResult applied, List<Skipped> skipped, List<Rebuild> rebuilds) {}

  public Report apply(Request request) throws IOException {
    if (!Files.isDirectory(request.backup())) {
      throw new InvalidInputException(
          "The server finds no folder %s. Put the backup where the server's user can read it."
              .formatted(request.backup()));
    }
    ListMultimap<String, SavedDefinition> all = BackupFolder.read(request.backup());
    Map<String, List<SavedDefinition>> chosen = choose(all, request);
    AccessLists lists = new AccessLists(request.backup(), directory);
    boolean withRights = request.fromKylin() && request.prefix().matches("/?");
    if (withRights) {
      lists.read(chosen);
    }
    UnsupportedFolders others = new UnsupportedFolders(request.backup(), lists);
    boolean guarded = others.hasAccessLists();
    List<Skipped> rest = request.fromKylin() ? others.report(all) : List.of();
    Report ofRights =
        new Report(new ApplyResult(List.of(), lists.notes()), lists.skipped(), List.of());
    // Rules come before the tables that they deny, and roles last, so a crash opens nothing.
    boolean saves = withRights && !request.dryRun();
    if (saves) {
      lists.rights().saveTo(users, catalog, false);
    }
    Report report =
        catalog.inTransaction(
            request.dryRun(),
            batch -> {
              List<Report> parts = new ArrayList<>();
              for (Map.Entry<String, List<SavedDefinition>> project : chosen.entrySet()) {
                parts.add(
                    request.fromKylin()
                        ? takeWhatIsSupported(
                            batch,
                            project.getKey(),
                            project.getValue(),
                            guarded ? outsiders(project.getKey(), lists) : List.of())
                        : takeAll(batch, project.getKey(), project.getValue()));
              }
              parts.add(ofRights);
              return joined(parts, rest);
            });
    if (saves) {
      lists.rights().saveTo(users, catalog, true);
    }
    return report;
  }

  /** The users and groups that have a role in a project here, but had none in Kylin. */
  private List<String> outsiders(String project, AccessLists lists) throws IOException {
    return Stream.concat(
            users.list().stream()
                .filter(user -> !user.isServerAdmin() && user.sees(project))
                .map(user -> new Holder(false, user.name())),
            new Groups(users)
                .list().stream()
                    .filter(group -> group.roles().containsKey(project))
                    .map(group -> new Holder(true, group.name())))
        .filter(holder -> !lists.admits(project, holder))
        .map(Holder::toString)
        .toList();
  }

  /** By the project that they go to. Those without one come last, to follow the others. */
  private static Map<String, List<SavedDefinition>> choose(
      ListMultimap<String, SavedDefinition> all, Request request) {
    List<String> projects = all.keySet().stream().filter(name -> !name.isEmpty()).sorted().toList();
    Map<String, List<SavedDefinition>> chosen = new LinkedHashMap<>();
    String wanted = request.project();
    if (wanted == null) {
      projects.forEach(name -> chosen.put(name, all.get(name)));
      chosen.put(BackupFolder.NO_PROJECT, all.get(BackupFolder.NO_PROJECT));
    } else {
      String source =
          projects.stream()
              .filter(name -> projects.size() == 1 || name.equalsIgnoreCase(wanted))
              .findFirst()
              .orElseThrow(
                  () ->
                      new InvalidInputException(
                          "The backup has no project '%s'.%s Leave --project out, or name one of: %s."
                              .formatted(
                                  wanted,
                                  Suggestions.didYouMean(wanted, projects),
                                  String.join(", ", projects))));
      chosen.put(Node.checkName(wanted), all.get(source));
    }
    chosen.replaceAll(
        (name, some) ->
            some.stream().filter(saved -> BackupFolder.isUnder(request.prefix(), saved)).toList());
    chosen.values().removeIf(List::isEmpty);
    if (chosen.isEmpty()) {
      throw new InvalidInputException(
          "There are no definitions in %s%s. They belong in /project, /table, /model_desc, /cube_desc and /cube."
              .formatted(
                  request.backup(),
                  request.prefix().isEmpty() ? "" : " under " + request.prefix()));
    }
    return chosen;
  }

  private Report takeAll(
      CatalogTransaction batch, String project, List<SavedDefinition> definitions)
      throws IOException {
    List<DefinitionFile> files = new ArrayList<>();
    for (SavedDefinition saved : definitions) {
      IdentifiedFile given = saved.given();
      if (given == null) {
        throw new InvalidInputException(
            "Nothing was saved, because of this problem:\n  " + saved.problem());
      }
      files.add(given.file());
    }
    ApplyResult applied = batch.apply(files, Strings.emptyToNull(project), proposed -> {});
    return report(batch, applied, definitions, List.of());
  }

  private Report takeWhatIsSupported(
      CatalogTransaction batch,
      String project,
      List<SavedDefinition> definitions,
      List<String> outsiders)
      throws IOException {
    if (project.equals(BackupFolder.NO_PROJECT)) {
      List<Skipped> strays = definitions.stream().map(Migration::stray).distinct().toList();
      return new Report(new ApplyResult(List.of(), List.of()), strays, List.of());
    }
    ProjectMigration move = new ProjectMigration(project, batch, overrides);
    ApplyResult applied = move.run(definitions, outsiders);
    return report(batch, applied, move.taken(), move.skipped());
  }

  private static Skipped stray(SavedDefinition saved) {
    return new Skipped(
        saved.label(),
        null,
        saved.name(),
        saved.problem().isEmpty()
            ? "No project of the backup uses its file. If it is wanted, apply that by itself with --project."
            : saved.problem());
  }

  private Report report(
      CatalogTransaction batch,
      ApplyResult applied,
      Collection<SavedDefinition> taken,
      List<Skipped> skipped)
      throws IOException {
    List<Rebuild> rebuilds = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (SavedDefinition saved : taken) {
      KylinCube state = saved.state();
      if (state == null || saved.kind() != DefinitionKind.CUBE) {
        continue;
      }
      DeclaredCube cube = batch.cube(saved.name());
      List<Extent> built =
          cubes.get(cube.definition().name()).segments().stream().map(Segment::extent).toList();
      List<Rebuild> own = Rebuild.of(cube, state, built, Times.startOf(LocalDate.now(clock)));
      rebuilds.addAll(own);
      if (!own.isEmpty() && cube.definition().model().fact().sourceType() == SourceType.KAFKA) {
        notes.add(
            saved.path()
                + ": A build has only the messages that the topic still has. Keep Kylin's cube if you need older ones.");
      }
      if (state.wasPruned()) {
        notes.add(
            saved.path()
                + ": Kylin's planner had pruned its cuboids, and here all are built. Run `estimate` before a build.");
      }
    }
    return new Report(applied.noting(notes), skipped, rebuilds);
  }

  private static Report joined(List<Report> parts, List<Skipped> rest) {
    return new Report(
        new ApplyResult(
            parts.stream().flatMap(part -> part.applied().items().stream()).toList(),
            grouped(parts.stream().flatMap(part -> part.applied().notes().stream()).toList())),
        Stream.concat(parts.stream().flatMap(part -> part.skipped().stream()), rest.stream())
            .toList(),
        parts.stream().flatMap(part -> part.rebuilds().stream()).toList());
  }

  /** Joins the notes that differ only in their file, so that 200 cubes do not give 200 lines. */
  private static List<String> grouped(List<String> notes) {
    Map<String, List<String>> filesByRemark = new LinkedHashMap<>();
    for (String note : notes) {
      int colon = Math.max(0, note.indexOf(": "));
      filesByRemark
          .computeIfAbsent(note.substring(colon), first -> new ArrayList<>())
          .add(note.substring(0, colon));
    }
    List<String> grouped = new ArrayList<>();
    filesByRemark.forEach(
        (remark, files) -> {
          int more = files.size() - MOST_FILES_NAMED;
          grouped.add(
              files.stream().limit(MOST_FILES_NAMED).collect(joining(", "))
                  + (more > 0 ? " and " + more + " more" : "")
                  + remark);
        });
    return grouped;
  }
}
