package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import io.javalin.http.Context;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Group;
import io.kylinmr.service.security.Groups;
import io.kylinmr.service.security.Holder;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Rule;
import io.kylinmr.service.security.Rules;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Kylin's calls for its access lists, over our roles and the rules that deny a table. */
public record KylinAccessRoutes(Users users, Groups groups, Rules rules, Catalog catalog)
    implements Routes {
  private record EntryBody(
      @Nullable String sid,
      boolean principal,
      @Nullable String permission,
      @Nullable Integer accessEntryId) {}

  private record Entry(Holder holder, Role role) {}

  private static final ImmutableMap<String, Integer> MASKS =
      ImmutableMap.of("READ", 1, "OPERATION", 64, "ADMINISTRATION", 16, "MANAGEMENT", 32);

  @Override
  public void addTo(Api api) {
    Access admin = Access.SERVER_ADMIN;
    String tables = "/acl/table/{project}/{type}";
    api.get(tables + "/{table}", admin, "Lists the users or groups that no rule denies a table")
        .answer(
            request ->
                holders(isOfGroups(request)).stream()
                    .filter(Predicate.not(denied(request)::contains))
                    .toList());
    api.get(
            tables + "/black/{table}",
            admin,
            "Lists the users or groups that a rule denies a table")
        .answer(this::denied);
    api.delete(tables + "/{table}/{name}", admin, "Denies a table").answer(this::deny);
    api.post(tables + "/{table}/{name}", admin, "Allows a table again").answer(this::allow);

    String roles = "/access/{type}/{uuid}";
    api.get(roles, admin, "Lists the roles in a project")
        .answer(request -> json(projectOf(request)));
    api.post(roles, admin, "Grants a role").answer(EntryBody.class, this::grant);
    api.put(roles, admin, "Changes a role").answer(EntryBody.class, this::grant);
    api.delete(roles, admin, "Revokes a role")
        .parameters(
            Parameter.text("sid", "The user or group"),
            Parameter.flag("principal", "Whether it is a user"),
            Parameter.number("accessEntryId", "Its place in the list, if there is no sid"))
        .answer(this::revoke);
  }

  private List<String> holders(boolean ofGroups) throws IOException {
    return ofGroups
        ? groups.list().stream().map(Group::name).toList()
        : users.list().stream().map(Caller::name).toList();
  }

  private List<String> denied(Context request) throws IOException {
    return denials(request).stream().map(rule -> rule.holder().name()).toList();
  }

  private List<Rule> denials(Context request) throws IOException {
    String project = UserRoutes.existingProject(catalog, request.pathParam("project"));
    TableName table = rules.tableOf(project, request.pathParam("table")).name();
    boolean ofGroups = isOfGroups(request);
    return rules.list().stream()
        .filter(
            rule -> rule.project().equalsIgnoreCase(project) && rule.holder().group() == ofGroups)
        .filter(
            rule ->
                rule.access().kind() == AccessRule.Kind.DENY && rule.access().table().equals(table))
        .toList();
  }

  private JsonNode deny(Context request) throws IOException {
    String project = UserRoutes.existingProject(catalog, request.pathParam("project"));
    Holder holder = new Holder(isOfGroups(request), request.pathParam("name"));
    UserRoutes.logged(
        request,
        rules.add(
            project, holder, AccessRule.Kind.DENY, request.pathParam("table"), List.of(), ""));
    return MissingNode.getInstance();
  }

  private JsonNode allow(Context request) throws IOException {
    for (Rule rule : denials(request)) {
      if (rule.holder().name().equalsIgnoreCase(request.pathParam("name"))) {
        rules.remove(rule.id());
        UserRoutes.logged(request, "no rule " + rule.id());
      }
    }
    return MissingNode.getInstance();
  }

  private static boolean isOfGroups(Context request) {
    String type = request.pathParam("type");
    if (!type.equalsIgnoreCase("user") && !type.equalsIgnoreCase("group")) {
      throw new InvalidInputException("The type is '%s'. Choose user or group.".formatted(type));
    }
    return type.equalsIgnoreCase("group");
  }

  private JsonNode grant(Context request, EntryBody body) throws IOException {
    String project = projectOf(request);
    Holder holder = holderOf(project, body);
    Role role =
        Role.ofKylinsMask(MASKS.getOrDefault(Api.required(body.permission(), "permission"), 0))
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "The permission must be one of %s.".formatted(MASKS.keySet())));
    UserRoutes.logged(
        request,
        holder.group()
            ? groups.grant(holder.name(), project, role)
            : users.grant(holder.name(), project, role));
    return json(project);
  }

  private JsonNode revoke(Context request) throws IOException {
    String project = projectOf(request);
    QueryString query = new QueryString(request);
    Holder holder =
        holderOf(
            project,
            new EntryBody(
                query.value("sid"),
                "true".equals(query.value("principal")),
                null,
                query.number("accessEntryId", -1)));
    UserRoutes.logged(
        request,
        holder.group()
            ? groups.revoke(holder.name(), project)
            : users.revoke(holder.name(), project));
    return json(project);
  }

  private Holder holderOf(String project, EntryBody body) throws IOException {
    if (body.sid() != null) {
      return new Holder(!body.principal(), body.sid());
    }
    List<Entry> entries = entriesOf(project);
    Integer place = body.accessEntryId();
    if (place == null || place < 0 || place >= entries.size()) {
      throw new InvalidInputException(
          "The request needs a sid, or an accessEntryId that the list has.");
    }
    return entries.get(place).holder();
  }

  /** By the uuid in its definition, or by its name. */
  private String projectOf(Context request) throws IOException {
    if (!request.pathParam("type").equals("ProjectInstance")) {
      throw new InvalidInputException(
          "Only projects have access lists, so the type must be ProjectInstance.");
    }
    String given = request.pathParam("uuid");
    for (String project : catalog.projects()) {
      if (Api.parse(catalog.text(project, DefinitionKind.PROJECT, project))
          .path("uuid")
          .asText()
          .equals(given)) {
        return project;
      }
    }
    return UserRoutes.existingProject(catalog, given);
  }

  private List<Entry> entriesOf(String project) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Caller user : users.list()) {
      Optional.ofNullable(user.roles().get(project))
          .ifPresent(role -> entries.add(new Entry(new Holder(false, user.name()), role)));
    }
    for (Group group : groups.list()) {
      Optional.ofNullable(group.roles().get(project))
          .ifPresent(role -> entries.add(new Entry(new Holder(true, group.name()), role)));
    }
    return entries;
  }

  private static int maskOf(Role role) {
    return MASKS.values().stream()
        .filter(mask -> Role.ofKylinsMask(mask).equals(Optional.of(role)))
        .findFirst()
        .orElseThrow();
  }

  private JsonNode json(String project) throws IOException {
    ArrayNode all = Api.array(Stream.empty());
    for (Entry entry : entriesOf(project)) {
      int id = all.size();
      ObjectNode json = all.addObject().put("id", id).put("granting", true);
      json.putObject("sid")
          .put(entry.holder().group() ? "grantedAuthority" : "principal", entry.holder().name());
      json.putObject("permission").put("mask", maskOf(entry.role()));
    }
    return all;
  }
}
