package io.kylinmr.service.security;

import java.util.Locale;

/** What a user may do in a project. Each role includes those before it. */
public enum Role {
  /** Runs queries, and reads definitions and segments. */
  QUERY,
  /** Starts, reads and steers jobs. */
  OPERATE,
  /** Changes and drops models, cubes and segments. */
  ADMIN;

  public boolean includes(Role other) {
    return compareTo(other) >= 0;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
