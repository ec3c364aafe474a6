package io.kylinmr.catalog;

import io.kylinmr.metadata.model.Model;

/** Judges a model's filter condition, which only the query engine can give a meaning. */
@FunctionalInterface
public interface FilterCheck {
  /** Called only for a model that has a filter. Throws InvalidInputException to refuse it. */
  void check(Model model);
}
