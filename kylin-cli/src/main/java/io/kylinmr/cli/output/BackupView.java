package io.kylinmr.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.output.Rows.Quantity;

/** What a backup holds. */
public record BackupView(JsonNode backup) {
  public Rows rows() {
    Rows rows = new Rows("taken", "cubes", "segments", "files", "size", "tables");
    rows.add(
        taken(),
        Quantity.count(backup.path("cubes").asLong()),
        Quantity.count(backup.path("segments").asLong()),
        Quantity.count(backup.path("files").asLong()),
        Quantity.bytes(backup.path("bytes").asLong()),
        Quantity.count(backup.path("tables").asLong()));
    return rows;
  }

  public String taken() {
    return Units.moment(backup.path("taken_at").asLong());
  }

  public String contents() {
    return "definitions, users, %s, and %s of %s (%s)"
        .formatted(
            Units.count(backup.path("tables").asLong(), "imported table"),
            Units.count(backup.path("segments").asLong(), "segment"),
            Units.count(backup.path("cubes").asLong(), "cube"),
            Units.size(backup.path("bytes").asLong()));
  }
}
