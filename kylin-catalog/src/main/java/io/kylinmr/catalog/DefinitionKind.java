package io.kylinmr.catalog;

import java.util.Locale;

/** What a file defines. Each kind refers only to earlier ones. */
public enum DefinitionKind {
  PROJECT,
  TABLE,
  /** Kylin's mark of a table that is a stream. It says nothing that the table does not. */
  STREAMING,
  /** The brokers, topic and parser of the table that has its name. */
  KAFKA,
  MODEL_DESC,
  CUBE_DESC,
  /** Kylin's cube instance, which gives a cube_desc the name that it is built under. */
  CUBE;

  /** Whether it is a part of the table of the same name, and goes wherever that goes. */
  public boolean isPartOfTable() {
    return this == STREAMING || this == KAFKA;
  }

  /** Its folder in Kylin's layout. */
  public String folder() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** What messages call it. */
  public String label() {
    return switch (this) {
      case PROJECT, TABLE -> folder();
      case STREAMING, KAFKA -> folder() + " document";
      case MODEL_DESC -> "model";
      case CUBE_DESC -> "cube";
      case CUBE -> "cube instance";
    };
  }
}
