package io.kylinmr.rest;

import static java.util.Objects.requireNonNull;

import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.job.Scheduler;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Holds a request to its route's {@link Access}. */
final class Permissions {
  private final Catalog catalog;
  private final Scheduler jobs;

  Permissions(Catalog catalog, Scheduler jobs) {
    this.catalog = catalog;
    this.jobs = jobs;
  }

  /** Comes before the body is read, so that a stranger cannot make the server hold a large one. */
  void checkRank(Access access, Context request) {
    if (access == Access.PUBLIC) {
      return;
    }
    Caller caller = Api.caller(request);
    if (access == Access.OWNER && caller.rank() != Caller.Rank.OWNER) {
      throw new ForbiddenResponse(
          "Only the command line on the server's machine may call " + request.path() + ".");
    }
    if (access == Access.SERVER_ADMIN && !caller.isServerAdmin()) {
      throw new ForbiddenResponse(
          "Only a server admin may call %s, and %s is not one."
              .formatted(request.path(), caller.name()));
    }
  }

  /**
   * Returns the project that the request is about. A server admin may name none, or one that does
   * not exist yet.
   */
  @Nullable String checkProject(Access.InProject rule, Context request, @Nullable Record body)
      throws IOException {
    Caller caller = Api.caller(request);
    Target target = rule.target();
    String name = nameIn(request, body, target);
    if (name == null && caller.isServerAdmin()) {
      return null;
    }
    String project = projectOf(target.kind(), Api.required(name, target.name()), request);
    require(caller, rule.role(), project);
    return project;
  }

  Redactor redactor(Context request, String project) throws IOException {
    return catalog.redactor(project, Api.caller(request).audienceIn(project));
  }

  static void require(Caller caller, Role role, String project) {
    if (!caller.sees(project)) {
      throw unseen(Target.Kind.PROJECT, project, caller);
    }
    if (!caller.may(role, project)) {
      throw new ForbiddenResponse(
          "%s needs the role %s in project '%s' for this. A server admin can grant it."
              .formatted(caller.name(), role.label(), project));
    }
  }

  private String projectOf(Target.Kind kind, String name, Context request) throws IOException {
    Caller caller = Api.caller(request);
    try {
      String project =
          switch (kind) {
            case PROJECT -> name;
            case CUBE -> catalog.cube(name).project();
            case MODEL -> projectOfModel(name, caller, request.queryParam("project"));
            case JOB -> jobs.get(name).request().project();
          };
      if (caller.sees(project)) {
        return project;
      }
    } catch (NotFoundException e) {
      // Its message may suggest names from any project.
      if (caller.isServerAdmin()) {
        throw e;
      }
    }
    throw unseen(kind, name, caller);
  }

  private String projectOfModel(String model, Caller caller, @Nullable String wanted)
      throws IOException {
    List<String> found = new ArrayList<>();
    for (String project : catalog.projects()) {
      if (caller.sees(project)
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

  private static NotFoundException unseen(Target.Kind kind, String name, Caller caller) {
    return new NotFoundException(
        "There is no %s '%s' that %s may see. Check the name, or ask a server admin for a role."
            .formatted(kind.name().toLowerCase(Locale.ROOT), name, caller.name()));
  }

  private static @Nullable String nameIn(Context request, @Nullable Record body, Target target) {
    return switch (target.place()) {
      case PATH -> request.pathParam(target.name());
      case QUERY -> request.queryParam(target.name());
      case BODY -> field(requireNonNull(body), target.name());
    };
  }

  // From the record, not the JSON, so that the check and the route cannot read different names.
  private static @Nullable String field(Record body, String name) {
    try {
      Method accessor = body.getClass().getDeclaredMethod(name);
      accessor.setAccessible(true);
      return (String) accessor.invoke(body);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
