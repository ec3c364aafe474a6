package io.kylinmr.service.security;

/** A user or a group, to whom a role or a rule applies. */
public record Holder(boolean group, String name) {
  public boolean is(Holder other) {
    return group == other.group && name.equalsIgnoreCase(other.name);
  }

  @Override
  public String toString() {
    return (group ? "group " : "user ") + name;
  }
}
