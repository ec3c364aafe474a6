package io.kylinmr.catalog;

import java.util.Locale;

/** A definition's kind and name, whatever its project. */
public record Reference(DefinitionKind kind, String name) {
  public Reference {
    name = name.toLowerCase(Locale.ROOT);
  }
}
