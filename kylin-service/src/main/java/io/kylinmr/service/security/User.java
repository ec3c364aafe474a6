package io.kylinmr.service.security;

import com.google.common.collect.ImmutableSortedMap;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A user as stored.
 *
 * @param password null until one is set: for ADMIN, until the server first opens its port
 * @param roles by project, in any letter case
 * @param directory whether the directory checks the password, so that there never is one here
 */
record User(
    String name,
    @Nullable PasswordHash password,
    boolean serverAdmin,
    Map<String, Role> roles,
    boolean directory) {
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

  /** With no rights of their own. */
  static User named(String name, boolean directory) {
    if (!isName(name)) {
      throw new InvalidInputException(
          "'%s' cannot be a user's name. Use up to 128 of A-Z, a-z, 0-9 and _, or after the first also . @ and -."
              .formatted(name));
    }
    return new User(name, null, false, Map.of(), directory);
  }

  User withServerAdmin(boolean admin) {
    return new User(name, password, admin, roles, directory);
  }

  User withPassword(PasswordHash hash) {
    if (directory) {
      throw new ConflictException(
          "The password of %s is kept in the directory. Change it there.".formatted(name));
    }
    return new User(name, hash, serverAdmin, roles, false);
  }

  /** A null role is none. */
  User withRole(String project, @Nullable Role role) {
    return new User(name, password, serverAdmin, Role.put(roles, project, role), directory);
  }
}
