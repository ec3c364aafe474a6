package io.kylinmr.rest;

import io.javalin.http.ForbiddenResponse;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import java.util.function.Consumer;

/** Judges what applying definitions would do, whatever the request said that they were. */
record DefinitionRights(Caller caller) implements Consumer<ApplyResult> {
  @Override
  public void accept(ApplyResult proposed) {
    if (caller.isServerAdmin()) {
      return;
    }
    for (ApplyResult.Item item : proposed.items()) {
      Permissions.require(caller, Role.ADMIN, item.project());
      // Builds read Hive as the server, so a table's definition is the right to read its data.
      if (item.kind() == DefinitionKind.TABLE && item.outcome() != ApplyResult.Outcome.UNCHANGED) {
        throw new ForbiddenResponse(
            "Nothing was saved: only a server admin may add or change the table %s, because that opens its data to project '%s'. Leave its file out."
                .formatted(item.name(), item.project()));
      }
      if (item.kind() == DefinitionKind.PROJECT && item.outcome() == ApplyResult.Outcome.CREATED) {
        throw new ForbiddenResponse(
            "Nothing was saved: only a server admin may create the project '%s'."
                .formatted(item.project()));
      }
    }
  }
}
