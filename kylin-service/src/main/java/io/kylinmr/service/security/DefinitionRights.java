package io.kylinmr.service.security;

import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.DefinitionKind;
import java.util.function.Consumer;

/** Checks the caller's rights against what an apply would change, not what its request claims. */
public record DefinitionRights(Caller caller) implements Consumer<ApplyResult> {
  @Override
  public void accept(ApplyResult proposed) {
    if (caller.isServerAdmin()) {
      return;
    }
    for (ApplyResult.Item item : proposed.items()) {
      AccessPolicy.requireRole(caller, Role.ADMIN, item.project());
      // Builds read Hive as the server, so a table's definition is the right to read its data.
      if ((item.kind() == DefinitionKind.TABLE || item.kind().isPartOfTable())
          && item.outcome() != ApplyResult.Outcome.UNCHANGED) {
        throw new ForbiddenException(
            "Nothing was saved: only a server admin may add or change the table %s, because that opens its data to project '%s'. Leave its file out."
                .formatted(item.name(), item.project()));
      }
      if (item.kind() == DefinitionKind.PROJECT && item.outcome() == ApplyResult.Outcome.CREATED) {
        throw new ForbiddenException(
            "Nothing was saved: only a server admin may create the project '%s'."
                .formatted(item.project()));
      }
    }
  }
}
