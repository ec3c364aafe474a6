package io.kylinmr.catalog;

import org.jspecify.annotations.Nullable;

/**
 * What changed definitions mean for one cube's ready segments.
 *
 * @param field the one of the model or the cube that causes it, if there is a single one
 * @param refuses whether they cannot be saved for it
 */
public record SegmentEffect(@Nullable String field, String text, boolean refuses) {
  /** What to do about those that refuse. */
  public static final String WAY_OUT =
      "Undo the change, apply the changed cube and model under new names, or purge the cube first.";
}
