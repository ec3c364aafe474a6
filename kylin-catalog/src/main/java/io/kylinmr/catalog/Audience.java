package io.kylinmr.catalog;

/** Who looks at a project's tables. */
public enum Audience {
  /** They see every table whole, since they choose what to publish. */
  ADMINS,
  /** Everyone else, who sees only what the models publish. */
  READERS
}
