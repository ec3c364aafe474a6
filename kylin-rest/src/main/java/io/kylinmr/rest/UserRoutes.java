package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.api.UserRequests.NewUserBody;
import io.kylinmr.api.UserRequests.PasswordBody;
import io.kylinmr.api.UserRequests.RightsBody;
import io.kylinmr.api.UserRequests.RoleBody;
import io.kylinmr.api.UserResponse;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logging in and out, and the management of users. */
public record UserRoutes(Users users, Catalog catalog, QueryLog queryLog, LoginFilter loginFilter)
    implements Routes {

  private record OwnPasswordBody(@Nullable String password, @Nullable String newPassword) {}

  private static final Logger LOG = LoggerFactory.getLogger(UserRoutes.class);

  @Override
  public void addTo(Api api) {
    String logIn = "Gives the caller's rights, and a cookie in return for a password";
    api.get("/user/authentication", Access.ANY_USER, logIn).answer(this::logIn);
    api.post("/user/authentication", Access.ANY_USER, logIn).answer(this::logIn);
    api.post("/user/logout", Access.ANY_USER, "Ends the cookie's session").answer(this::logOut);
    api.put("/user/password", Access.ANY_USER, "Changes the caller's own password")
        .answer(OwnPasswordBody.class, this::changeOwnPassword);

    api.get("/users", Access.SERVER_ADMIN, "Lists users and their rights")
        .answer(request -> users.list().stream().map(UserRoutes::json).toList());
    api.post("/users", Access.SERVER_ADMIN, "Adds a user").answer(NewUserBody.class, this::add);
    api.delete("/users/{user}", Access.SERVER_ADMIN, "Removes a user").answer(this::remove);
    api.put("/users/{user}/password", Access.SERVER_ADMIN, "Sets a user's password")
        .answer(PasswordBody.class, this::setPassword);
    api.put(
            "/users/{user}/rights",
            Access.SERVER_ADMIN,
            "Changes several of a user's rights, all or none")
        .answer(
            RightsBody.class,
            (request, body) ->
                changed(
                    request,
                    users.setRights(
                        userOf(request), body.serverAdmin(), rolesIn(catalog, body.roles()))));
    api.put("/users/{user}/server_admin", Access.SERVER_ADMIN, "Makes a user a server admin")
        .answer(request -> changed(request, users.setRights(userOf(request), true, Map.of())));
    api.delete("/users/{user}/server_admin", Access.SERVER_ADMIN, "Takes that right away")
        .answer(request -> changed(request, users.setRights(userOf(request), false, Map.of())));
    api.put("/users/{user}/roles/{project}", Access.SERVER_ADMIN, "Grants query, operate or admin")
        .answer(RoleBody.class, this::grant);
    api.delete("/users/{user}/roles/{project}", Access.SERVER_ADMIN, "Revokes a user's role")
        .answer(
            request ->
                changed(request, users.revoke(userOf(request), request.pathParam("project"))));
  }

  /** Kylin's clients, such as kylinpy, look for the user under {@code userDetails}. */
  private JsonNode logIn(Context request) {
    loginFilter.openSession(request);
    ObjectNode user = (ObjectNode) Api.tree(json(Api.caller(request)));
    return user.deepCopy().set("userDetails", user);
  }

  private JsonNode logOut(Context request) {
    loginFilter.closeSession(request);
    return MissingNode.getInstance();
  }

  private UserResponse changeOwnPassword(Context request, OwnPasswordBody body) throws IOException {
    String name = Api.caller(request).name();
    String wanted = Api.required(body.newPassword(), "newPassword");
    if (Api.caller(request).directory()) {
      throw new ConflictException("Your password is kept in the directory. Change it there.");
    }
    if (loginFilter
        .byPassword(name, Api.required(body.password(), "password"), request)
        .isEmpty()) {
      throw new ForbiddenResponse("The field password must hold your present password.");
    }
    return changed(request, users.setPassword(name, wanted));
  }

  private UserResponse add(Context request, NewUserBody body) throws IOException {
    String name = Api.required(body.username(), "username");
    if (body.directory() && body.password() != null) {
      throw new InvalidInputException(
          "A user of the directory has no password here. Leave it out.");
    }
    return changed(
        request,
        body.directory()
            ? users.addFromDirectory(name, body.serverAdmin())
            : users.add(name, Api.required(body.password(), "password"), body.serverAdmin()));
  }

  private JsonNode remove(Context request) throws IOException {
    users.remove(userOf(request));
    queryLog.disown(userOf(request));
    LOG.info("{} removed the user {}", Api.caller(request).name(), userOf(request));
    return MissingNode.getInstance();
  }

  private UserResponse setPassword(Context request, PasswordBody body) throws IOException {
    return changed(
        request, users.setPassword(userOf(request), Api.required(body.password(), "password")));
  }

  private UserResponse grant(Context request, RoleBody body) throws IOException {
    Role role = Role.of(Api.required(body.role(), "role"));
    return changed(
        request,
        users.grant(userOf(request), existingProject(catalog, request.pathParam("project")), role));
  }

  static Map<String, Optional<Role>> rolesIn(Catalog catalog, @Nullable Map<String, String> given)
      throws IOException {
    Map<String, Optional<Role>> roles = new HashMap<>();
    for (Map.Entry<String, String> role :
        Objects.requireNonNullElse(given, Map.<String, String>of()).entrySet()) {
      roles.put(
          existingProject(catalog, role.getKey()),
          Optional.ofNullable(Strings.emptyToNull(role.getValue())).map(Role::of));
    }
    return roles;
  }

  static String existingProject(Catalog catalog, String given) throws IOException {
    List<String> projects = catalog.projects();
    return projects.stream()
        .filter(given::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new NotFoundException(
                    "There is no project '%s'.%s Create it first."
                        .formatted(given, Suggestions.didYouMean(given, projects))));
  }

  private static String userOf(Context request) {
    return request.pathParam("user");
  }

  private static UserResponse changed(Context request, Caller user) {
    return json(logged(request, user));
  }

  /** Records a change of rights in the server's log. */
  static <T> T logged(Context request, T result) {
    LOG.info(
        "{} called {} {}, leaving {}",
        Api.caller(request).name(),
        request.method(),
        request.path(),
        CharMatcher.javaIsoControl().replaceFrom(String.valueOf(result), ' '));
    return result;
  }

  private static UserResponse json(Caller user) {
    Stream<String> groups =
        Stream.concat(
            user.isServerAdmin() ? Stream.of("ROLE_ADMIN") : Stream.empty(),
            user.groups().stream());
    return new UserResponse(
        user.name(),
        /* disabled= */ false,
        groups.distinct().map(UserResponse.Authority::new).toList(),
        user.isServerAdmin(),
        Maps.transformValues(user.roles(), Role::label),
        user.groups(),
        List.copyOf(user.ruled().keySet()),
        user.directory());
  }
}
