package io.kylinmr.rest;

import io.kylinmr.service.security.Role;

/** Who may call a route. */
public sealed interface Access {
  Access PUBLIC = Global.PUBLIC;

  /** The route must itself leave out what {@link Api#caller} may not see. */
  Access ANY_USER = Global.ANY_USER;

  Access SERVER_ADMIN = Global.SERVER_ADMIN;

  /** The local command line alone. */
  Access OWNER = Global.OWNER;

  /** A rule that names no project. */
  enum Global implements Access {
    PUBLIC,
    ANY_USER,
    SERVER_ADMIN,
    OWNER
  }

  /**
   * At least this role in the target's project. The route must touch no other project, whatever
   * else the request names.
   */
  record InProject(Role role, Target target) implements Access {}

  static Access query(Target target) {
    return new InProject(Role.QUERY, target);
  }

  static Access operate(Target target) {
    return new InProject(Role.OPERATE, target);
  }

  static Access admin(Target target) {
    return new InProject(Role.ADMIN, target);
  }
}
