package io.kylinmr.service.migration;

import static java.util.Objects.requireNonNull;

import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.CatalogTransaction;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.catalog.RefusedFilesException;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.settings.OverridesReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Takes as much of one of Kylin's projects as can be applied. */
final class ProjectMigration {
  private static final String FIX_AND_RETRY = " Mend that, and apply the backup again.";

  /** Kylin's numbers for real-time Kafka, and that together with Hive. */
  private static final Set<String> STREAM_SOURCES = Set.of("20", "21");

  private final String project;
  private final CatalogTransaction batch;
  private final OverridesReader overrides;
  private final Map<SavedDefinition, CleanedDefinition> waiting = new LinkedHashMap<>();
  private final Map<String, Skipped> skipped = new LinkedHashMap<>();

  ProjectMigration(String project, CatalogTransaction batch, OverridesReader overrides) {
    this.project = project;
    this.batch = batch;
    this.overrides = overrides;
  }

  /**
   * Applies what it can to the batch.
   *
   * @param outsiders users with a role in the project here, whom Kylin's access lists may have kept
   *     from its tables
   */
  ApplyResult run(List<SavedDefinition> definitions, List<String> outsiders) throws IOException {
    definitions.stream()
        .sorted(Comparator.comparing(SavedDefinition::kind))
        .forEach(saved -> waiting.put(saved, CleanedDefinition.of(saved, overrides)));
    skipEach(
        saved ->
            Optional.of(saved.problem())
                .filter(text -> !text.isEmpty())
                .map(text -> text + FIX_AND_RETRY));
    skipEach(ProjectMigration::unsupported);
    skipEach(saved -> exposure(saved, outsiders));
    while (!waiting.isEmpty()) {
      try {
        return batch.apply(
            waiting.values().stream().map(CleanedDefinition::file).toList(),
            project,
            proposed -> {});
      } catch (RefusedFilesException e) {
        if (!skipEach(saved -> problemsOf(saved, e))) {
          skipReplacements(e);
        }
      } catch (ConflictException e) {
        skipReplacements(e);
      }
    }
    return new ApplyResult(List.of(), List.of());
  }

  Set<SavedDefinition> taken() {
    return waiting.keySet();
  }

  List<Skipped> skipped() {
    List<Skipped> all = new ArrayList<>(skipped.values());
    waiting.forEach(
        (saved, usable) ->
            usable
                .dropped()
                .forEach(
                    (key, why) ->
                        all.add(
                            new Skipped("setting", project, key + " of " + saved.path(), why))));
    return all;
  }

  private static Optional<String> unsupported(SavedDefinition saved) {
    if (saved.state() != null && saved.state().hasStatus("DESCBROKEN")) {
      return Optional.of(
          "Kylin has it as broken. If it is still wanted, apply its file under cube_desc/ by itself.");
    }
    return saved
        .field("source_type")
        .filter(type -> saved.kind() == DefinitionKind.TABLE && !type.matches("0|1|8|16"))
        .map(
            type ->
                STREAM_SOURCES.contains(type)
                    ? "It is a stream. " + UnsupportedFolders.STREAMS
                    : "Its source is not Hive, Kafka or a database. Copy its rows to a Hive table of that name, set its source_type to 0, and apply the backup again.");
  }

  private Optional<String> exposure(SavedDefinition saved, List<String> outsiders) {
    return saved.kind() != DefinitionKind.TABLE || outsiders.isEmpty() || isHere(saved, true)
        ? Optional.empty()
        : Optional.of(
            "Kylin's access lists guarded it, and here it would be open to the project's users: %s. If they may all read it, apply its file by itself; otherwise `user revoke` the others. Then apply the backup again."
                .formatted(String.join(", ", outsiders)));
  }

  private Optional<String> problemsOf(SavedDefinition saved, RefusedFilesException refusal) {
    List<String> problems = refusal.problemsOf(requireNonNull(waiting.get(saved)).file());
    return problems.isEmpty()
        ? Optional.empty()
        : Optional.of(String.join("\n", problems) + FIX_AND_RETRY);
  }

  /**
   * For a refusal that blames no single file. A file that replaces a definition probably clashes
   * with what is built on that, so those are skipped first.
   */
  private void skipReplacements(UserException refusal) {
    Optional<String> reason =
        Optional.of(
            "The backup clashes with what the project has here. Apply this file by itself to see whether it is the cause.\n"
                + String.valueOf(refusal.getMessage())
                    .replaceFirst("Nothing was saved(\\. |, because of .*\n)", ""));
    if (!skipEach(
        saved ->
            reason.filter(any -> saved.kind() != DefinitionKind.PROJECT && isHere(saved, false)))) {
      skipEach(saved -> reason);
    }
  }

  /** Whether the project has this definition already, either unchanged or else in another form. */
  private boolean isHere(SavedDefinition saved, boolean unchanged) {
    String text = requireNonNull(waiting.get(saved)).file().text();
    return batch
        .text(project, saved.self())
        .filter(here -> JsonText.same(here, text) == unchanged)
        .isPresent();
  }

  /**
   * Skips each definition that has a reason, before those that are built on it. Says whether it
   * skipped any.
   */
  private boolean skipEach(Function<SavedDefinition, Optional<String>> reason) {
    int before = waiting.size();
    for (SavedDefinition saved : List.copyOf(waiting.keySet())) {
      if (waiting.containsKey(saved)) {
        reason.apply(saved).ifPresent(found -> skip(saved, found));
      }
    }
    return waiting.size() < before;
  }

  private void skip(SavedDefinition saved, String reason) {
    waiting.remove(saved);
    skipped.putIfAbsent(
        saved.label() + saved.name(), new Skipped(saved.label(), project, saved.name(), reason));
    if (waiting.keySet().stream().anyMatch(twin -> twin.self().equals(saved.self()))) {
      return;
    }

    String lack =
        "It needs the %s '%s', which is skipped."
            .formatted(saved.label(), Skipped.oneLine(saved.name()));
    skipEach(other -> Optional.of(lack).filter(any -> needs(other, saved)));
    if (saved.kind() == DefinitionKind.CUBE) {
      // Left alone, its cube_desc would become a cube.
      skipEach(
          other ->
              Optional.of(reason)
                  .filter(
                      any ->
                          needs(saved, other)
                              && taken().stream().noneMatch(user -> needs(user, other))));
    }
  }

  private static boolean needs(SavedDefinition user, SavedDefinition used) {
    return user.kind() != DefinitionKind.PROJECT
        && (used.kind() == DefinitionKind.PROJECT || user.references().contains(used.self()));
  }
}
