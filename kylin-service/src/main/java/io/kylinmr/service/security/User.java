package io.kylinmr.service.security;

import com.google.common.collect.ImmutableSortedMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A user as stored.
 *
 * @param password null only for ADMIN, until the server first opens its port
 * @param roles by project, in any letter case
 */
record User(
    String name, @Nullable PasswordHash password, boolean serverAdmin, Map<String, Role> roles) {
  private static final Pattern NAME = Pattern.compile("\\w[\\w.@-]{0,127}");

  User {
    roles = ImmutableSortedMap.copyOf(roles, String.CASE_INSENSITIVE_ORDER);
  }

  static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  /** The same for every spelling of one name, and empty for all text that can be no name. */
  static String keyOf(String name) {
    return isName(name) ? name.toLowerCase(Locale.ROOT) : "";
  }

  Caller asCaller() {
    return new Caller(name, serverAdmin ? Caller.Rank.SERVER_ADMIN : Caller.Rank.USER, roles);
  }

  User withPassword(PasswordHash hash) {
    return new User(name, hash, serverAdmin, roles);
  }

  /** A null role is none. */
  User withRole(String project, @Nullable Role role) {
    Map<String, Role> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(roles);
    changed.compute(project, (key, old) -> role);
    return new User(name, password, serverAdmin, changed);
  }
}
