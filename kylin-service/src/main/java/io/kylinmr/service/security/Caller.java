package io.kylinmr.service.security;

import com.google.common.collect.ImmutableSortedMap;
import io.kylinmr.catalog.Audience;
import java.util.Map;

/**
 * Who made a request, with the rights that they have at this moment.
 *
 * @param roles by project, in any letter case
 */
public record Caller(String name, Rank rank, Map<String, Role> roles) {
  /** Rights that belong to no project. */
  public enum Rank {
    USER,
    /** Has every role in every project, and manages users, projects and their tables. */
    SERVER_ADMIN,
    /** Sent the token that only the data folder's owner can read. May reach files and Hive. */
    OWNER
  }

  /** The first server admin's name, under which the owner acts too. */
  public static final String NAME = "ADMIN";

  public static final Caller OWNER = new Caller(NAME, Rank.OWNER, Map.of());

  public Caller {
    roles = ImmutableSortedMap.copyOf(roles, String.CASE_INSENSITIVE_ORDER);
  }

  public boolean isServerAdmin() {
    return rank != Rank.USER;
  }

  public boolean may(Role needed, String project) {
    Role held = roles.get(project);
    return isServerAdmin() || (held != null && held.includes(needed));
  }

  public Audience audienceIn(String project) {
    return may(Role.ADMIN, project) ? Audience.ADMINS : Audience.READERS;
  }

  /** To anyone else, the project and all that is in it must seem not to exist. */
  public boolean sees(String project) {
    return may(Role.QUERY, project);
  }
}
