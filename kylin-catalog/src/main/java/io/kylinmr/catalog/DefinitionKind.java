package io.kylinmr.catalog;

import java.util.Locale;

/** What a file defines. Each kind refers only to earlier ones. */
public enum DefinitionKind {
  PROJECT,
  TABLE,
  MODEL_DESC,
  CUBE_DESC,
  /** Kylin's cube instance, which gives a cube_desc the name that it is built under. */
  CUBE;

  /** Its folder in Kylin's layout. */
  public String folder() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** What messages call it. */
  public String label() {
    return switch (this) {
      case PROJECT, TABLE -> folder();
      case MODEL_DESC -> "model";
      case CUBE_DESC -> "cube";
      case CUBE -> "cube instance";
    };
  }
}
