package io.kylinmr.api;

import java.util.List;
import java.util.Map;

/**
 * A user: Kylin's fields, then ours.
 *
 * @param roles by project. A login gives those that the user has in the end, and a list their own
 * @param ruled after a login, the projects in which rules apply to the user
 */
public record UserResponse(
    String username,
    boolean disabled,
    List<Authority> authorities,
    boolean serverAdmin,
    Map<String, String> roles,
    List<String> groups,
    List<String> ruled,
    boolean directory) {
  /** One of Kylin's groups. */
  public record Authority(String authority) {}
}
