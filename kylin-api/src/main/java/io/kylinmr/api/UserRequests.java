package io.kylinmr.api;

import java.util.List;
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

  /** Grants query, operate or admin. */
  record RoleBody(@Nullable String role) {}
}
