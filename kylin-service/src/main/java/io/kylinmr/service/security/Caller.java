package io.kylinmr.service.security;

import com.google.common.collect.ImmutableSortedMap;
import io.kylinmr.catalog.Audience;
import java.util.List;
import java.util.Map;

/**
 * Who made a request, with the rights that they have at this moment.
 *
 * @param roles by project, in any letter case
 * @param ruled how they see each project in which rules apply to them
 * @param directory whether they log in by the directory
 */
public record Caller(
    String name,
    Rank rank,
    Map<String, Role> roles,
    List<String> groups,
    Map<String, Audience> ruled,
    boolean directory) {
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

  public static final Caller OWNER =
      new Caller(NAME, Rank.OWNER, Map.of(), List.of(Group.EVERYONE), Map.of(), false);

  public Caller {
    roles = ImmutableSortedMap.copyOf(roles, String.CASE_INSENSITIVE_ORDER);
    ruled = ImmutableSortedMap.copyOf(ruled, String.CASE_INSENSITIVE_ORDER);
  }

  public boolean isServerAdmin() {
    return rank != Rank.USER;
  }

  public boolean may(Role needed, String project) {
    Role held = roles.get(project);
    return isServerAdmin() || (held != null && held.includes(needed));
  }

  public Audience audienceIn(String project) {
    return may(Role.ADMIN, project)
        ? Audience.ADMINS
        : ruled.getOrDefault(project, Audience.READERS);
  }

  /** Models, cubes and their statistics tell of all columns and rows, so a rule closes them. */
  public boolean seesCubes(String project) {
    return sees(project) && !ruled.containsKey(project);
  }

  /** To anyone else, the project and all that is in it must seem not to exist. */
  public boolean sees(String project) {
    return may(Role.QUERY, project);
  }
}
