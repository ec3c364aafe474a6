package io.kylinmr.api;

import org.jspecify.annotations.Nullable;

/** The bodies with which a server admin manages users. */
public interface UserRequests {
  /** Adds a user. */
  record NewUserBody(@Nullable String username, @Nullable String password, boolean serverAdmin) {}

  /** Sets a user's password. */
  record PasswordBody(@Nullable String password) {}

  /** Grants query, operate or admin. */
  record RoleBody(@Nullable String role) {}
}
