package io.kylinmr.service.security;

import com.google.common.base.Strings;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.job.Scheduler;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a caller may read and do, whatever the protocol. Something in a project where the
 * caller has no role is refused with a {@link NotFoundException}, just as if it did not exist. A
 * role that is too low is refused with a {@link ForbiddenException}.
 */
public record AccessPolicy(Catalog catalog, Scheduler jobs) {
  @FunctionalInterface
  private interface ProjectLookup {
    String find() throws IOException;
  }

  /** {@code call} names what was asked for, in the refusal. */
  public static void requireOwner(Caller caller, String call) {
    if (caller.rank() != Caller.Rank.OWNER) {
      throw new ForbiddenException(
          "Only the command line on the server's machine may call " + call + ".");
    }
  }

  /** {@code call} names what was asked for, in the refusal. */
  public static void requireServerAdmin(Caller caller, String call) {
    if (!caller.isServerAdmin()) {
      throw new ForbiddenException(
          "Only a server admin may call %s, and %s is not one.".formatted(call, caller.name()));
    }
  }

  /** A server admin passes even if the project does not exist yet. */
  public static void requireRole(Caller caller, Role role, String project) {
    if (!caller.sees(project)) {
      throw notVisible(caller, "project", project);
    }
    if (!caller.may(role, project)) {
      requireNoRules(caller, project);
      throw new ForbiddenException(
          "%s needs the role %s in project '%s' for this. A server admin can grant it."
              .formatted(caller.name(), role.label(), project));
    }
  }

  private static void requireNoRules(Caller caller, String project) {
    if (!caller.seesCubes(project)) {
      throw new ForbiddenException(
          "A rule applies to %s in project '%s', which leaves only queries and the list of tables. A server admin can remove it."
              .formatted(caller.name(), project));
    }
  }

  public String projectOfCube(Caller caller, String cube) throws IOException {
    return visibleProject(caller, "cube", cube, () -> catalog.cube(cube).project());
  }

  public String projectOfJob(Caller caller, String id) throws IOException {
    return visibleProject(caller, "job", id, () -> jobs.get(id).request().project());
  }

  /** Projects may share a model's name, and {@code wanted} then says which one is meant. */
  public String projectOfModel(Caller caller, String model, @Nullable String wanted)
      throws IOException {
    return visibleProject(caller, "model", model, () -> findModel(caller, model, wanted));
  }

  /** Withholds text that names a column or table which is hidden from this caller. */
  public Redactor redactor(Caller caller, String project) throws IOException {
    return catalog.redactor(project, caller.audienceIn(project));
  }

  /**
   * SQL may hold private values, so only operators read other users' queries in the log, and not
   * those that name something hidden from them.
   */
  public static boolean mayRead(
      Caller caller, String project, LoggedQuery query, Redactor redactor) {
    // A mistake may be any text, and its message may quote any value, which no redactor can judge.
    Role needed = query.outcome() == LoggedQuery.Outcome.INVALID ? Role.ADMIN : Role.OPERATE;
    return query.user().equals(caller.name())
        || (caller.may(needed, project)
            && !redactor.isRevealedBySql(query.sql())
            && !redactor.reveals(Strings.nullToEmpty(query.reason())));
  }

  private static String visibleProject(
      Caller caller, String kind, String name, ProjectLookup lookup) throws IOException {
    try {
      String project = lookup.find();
      if (caller.seesCubes(project)) {
        return project;
      }
    } catch (NotFoundException e) {
      // Its message may suggest names from any project.
      if (caller.isServerAdmin()) {
        throw e;
      }
    }
    throw notVisible(caller, kind, name);
  }

  private String findModel(Caller caller, String model, @Nullable String wanted)
      throws IOException {
    List<String> found = new ArrayList<>();
    for (String project : catalog.projects()) {
      if (caller.seesCubes(project)
          && (wanted == null || wanted.equalsIgnoreCase(project))
          && catalog.models(project).stream().anyMatch(it -> it.name().equalsIgnoreCase(model))) {
        found.add(project);
      }
    }
    if (found.isEmpty()) {
      throw new NotFoundException(
          "There is no model '%s'. GET /models lists them.".formatted(model));
    }
    if (found.size() > 1) {
      throw new InvalidInputException(
          "The projects %s each have a model '%s'. Choose one with the parameter project."
              .formatted(String.join(" and ", found), model));
    }
    return found.get(0);
  }

  private static NotFoundException notVisible(Caller caller, String kind, String name) {
    return new NotFoundException(
        "There is no %s '%s' that %s may see. Check the name, or ask a server admin for a role%s."
            .formatted(
                kind,
                name,
                caller.name(),
                caller.ruled().isEmpty()
                    ? ""
                    : ". Where a rule applies to you, only tables and queries are open"));
  }
}
