package io.kylinmr.api;

import java.util.List;
import java.util.Map;

/** A user: Kylin's fields, then ours. {@code roles} are by project. */
public record UserResponse(
    String username,
    boolean disabled,
    List<Authority> authorities,
    boolean serverAdmin,
    Map<String, String> roles) {
  /** One of Kylin's groups. */
  public record Authority(String authority) {}
}
