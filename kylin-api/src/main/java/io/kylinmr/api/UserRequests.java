package io.kylinmr.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The bodies with which a server admin manages users, groups and rules. */
public interface UserRequests {
  /** Adds a user. One of the directory has no password here. */
  record NewUserBody(
      @Nullable String username,
      @Nullable String password,
      boolean serverAdmin,
      boolean directory) {}

  /** Adds a group. */
  record NewGroupBody(@Nullable String name) {}

  /** Adds a rule, for either a user or a group. Its kind is deny, hide or rows. */
  record NewRuleBody(
      @Nullable String project,
      @Nullable String user,
      @Nullable String group,
      @Nullable String kind,
      @Nullable String table,
      @Nullable List<String> columns,
      @Nullable String condition) {}

  /** Sets a user's password. */
  record PasswordBody(@Nullable String password) {}

  /** Changes what it names. {@code roles} are by project, and an empty one is revoked. */
  record RightsBody(@Nullable Boolean serverAdmin, @Nullable Map<String, String> roles) {}

  /** Changes what it names. {@code members} says whether each of these users is to be one. */
  record GroupBody(@Nullable Map<String, Boolean> members, @Nullable Map<String, String> roles) {}

  /** Grants query, operate or admin. */
  record RoleBody(@Nullable String role) {}
}
