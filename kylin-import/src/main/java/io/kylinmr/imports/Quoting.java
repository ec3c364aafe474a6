package io.kylinmr.imports;

import io.kylinmr.metadata.error.InvalidInputException;
import org.jspecify.annotations.Nullable;

/**
 * How a CSV file encloses its fields.
 *
 * @param quote null if it encloses none
 * @param stated whether the user has said so
 * @param escape inside quotes, makes text of a quote or of itself; null if quotes are only doubled
 */
record Quoting(@Nullable Character quote, boolean stated, @Nullable Character escape) {
  Quoting {
    if (quote == null && escape != null) {
      throw new InvalidInputException(
          "An escape works only inside quotes, so a file without quotes can have none.");
    }
  }

  /** Whether this character has a meaning of its own, and so cannot separate fields. */
  boolean uses(Character character) {
    return character.equals(quote) || character.equals(escape);
  }
}
