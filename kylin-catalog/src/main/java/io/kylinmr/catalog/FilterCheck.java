package io.kylinmr.catalog;

import io.kylinmr.metadata.model.Model;

/**
 * Validates a model's filter. The query engine implements it, since it defines a filter's meaning.
 */
@FunctionalInterface
public interface FilterCheck {
  /** Called only for a model that has a filter. Throws InvalidInputException to refuse it. */
  void check(Model model);
}
