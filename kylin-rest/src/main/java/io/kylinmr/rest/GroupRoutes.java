package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Maps;
import io.javalin.http.Context;
import io.kylinmr.api.GroupResponse;
import io.kylinmr.api.UserRequests.GroupBody;
import io.kylinmr.api.UserRequests.NewGroupBody;
import io.kylinmr.api.UserRequests.RoleBody;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.service.security.Group;
import io.kylinmr.service.security.Groups;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The management of groups. */
public record GroupRoutes(Groups groups, Catalog catalog) implements Routes {
  @Override
  public void addTo(Api api) {
    Access admin = Access.SERVER_ADMIN;
    api.get("/groups", admin, "Lists groups, their members and their roles")
        .answer(request -> groups.list().stream().map(GroupRoutes::json).toList());
    api.post("/groups", admin, "Adds a group")
        .answer(
            NewGroupBody.class,
            (request, body) -> changed(request, groups.add(Api.required(body.name(), "name"))));
    api.put("/groups/{group}", admin, "Changes several of a group's members and roles, all or none")
        .answer(GroupBody.class, this::edit);
    api.delete("/groups/{group}", admin, "Removes a group that has no rules").answer(this::remove);
    api.put("/groups/{group}/members/{user}", admin, "Puts a user into a group").answer(this::join);
    api.delete("/groups/{group}/members/{user}", admin, "Takes a user out of a group")
        .answer(
            request -> changed(request, groups.leave(nameIn(request), request.pathParam("user"))));
    api.put("/groups/{group}/roles/{project}", admin, "Grants a group query, operate or admin")
        .answer(RoleBody.class, this::grant);
    api.delete("/groups/{group}/roles/{project}", admin, "Revokes a group's role")
        .answer(
            request ->
                changed(request, groups.revoke(nameIn(request), request.pathParam("project"))));
  }

  private GroupResponse edit(Context request, GroupBody body) throws IOException {
    Map<String, Boolean> members = Objects.requireNonNullElse(body.members(), Map.of());
    return changed(
        request, groups.edit(nameIn(request), members, UserRoutes.rolesIn(catalog, body.roles())));
  }

  private GroupResponse join(Context request) throws IOException {
    return edit(request, new GroupBody(Map.of(request.pathParam("user"), true), null));
  }

  private JsonNode remove(Context request) throws IOException {
    groups.remove(nameIn(request));
    UserRoutes.logged(request, "no such group");
    return MissingNode.getInstance();
  }

  private GroupResponse grant(Context request, RoleBody body) throws IOException {
    String project = UserRoutes.existingProject(catalog, request.pathParam("project"));
    return changed(
        request,
        groups.grant(nameIn(request), project, Role.of(Api.required(body.role(), "role"))));
  }

  private static String nameIn(Context request) {
    return request.pathParam("group");
  }

  private static GroupResponse changed(Context request, Group group) {
    return json(UserRoutes.logged(request, group));
  }

  private static GroupResponse json(Group group) {
    return new GroupResponse(
        group.name(),
        List.copyOf(group.members()),
        Maps.transformValues(group.roles(), Role::label));
  }
}
