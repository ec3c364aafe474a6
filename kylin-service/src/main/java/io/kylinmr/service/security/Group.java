package io.kylinmr.service.security;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Users who share roles and rules. A directory's group of the same name adds its members.
 *
 * @param members users' names, in any letter case
 * @param roles by project, in any letter case
 */
public record Group(String name, Set<String> members, Map<String, Role> roles) {
  /** It always exists, and has every user who can log in. */
  public static final String EVERYONE = "ALL_USERS";

  public Group {
    members = ImmutableSortedSet.copyOf(String.CASE_INSENSITIVE_ORDER, members);
    roles = ImmutableSortedMap.copyOf(roles, String.CASE_INSENSITIVE_ORDER);
  }

  /** A directory's names are free text. Ours must fit in one part of a path. */
  public static boolean isName(String text) {
    return text.matches("[^/\\\\\\p{Cc}]{1,256}")
        && text.equals(text.strip())
        && !text.matches("\\.+");
  }

  static Group empty(String name) {
    return new Group(name, Set.of(), Map.of());
  }

  Group withMember(String user, boolean member) {
    Set<String> changed = Sets.filter(members, other -> !other.equalsIgnoreCase(user));
    return new Group(name, member ? Sets.union(changed, Set.of(user)) : changed, roles);
  }

  /** A null role is none. */
  Group withRole(String project, @Nullable Role role) {
    return new Group(name, members, Role.put(roles, project, role));
  }
}
