package io.kylinmr.service.security;

import io.kylinmr.metadata.error.InvalidInputException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a user may do in a project. Each role includes those before it. */
public enum Role {
  /** Runs queries, and reads definitions and segments. */
  QUERY,
  /** Starts, reads and steers jobs. */
  OPERATE,
  /** Changes and drops models, cubes and segments. */
  ADMIN;

  /** From one of Kylin's permissions. Its MANAGEMENT designs cubes, as only an admin does here. */
  public static Optional<Role> ofKylinsMask(int mask) {
    return Optional.ofNullable(Map.of(1, QUERY, 64, OPERATE, 32, ADMIN, 16, ADMIN).get(mask));
  }

  public boolean includes(Role other) {
    return compareTo(other) >= 0;
  }

  /** Refuses any other text than a {@link #label}. */
  public static Role of(String label) {
    return Stream.of(values())
        .filter(known -> known.label().equalsIgnoreCase(label))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "There is no role '%s'. Choose query, operate or admin.".formatted(label)));
  }

  /** A copy of some roles by project. A null role is none. */
  static Map<String, Role> put(Map<String, Role> roles, String project, @Nullable Role role) {
    Map<String, Role> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(roles);
    changed.compute(project, (key, old) -> role);
    return changed;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
