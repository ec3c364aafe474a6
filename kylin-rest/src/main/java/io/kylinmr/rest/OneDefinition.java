package io.kylinmr.rest;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.service.security.DefinitionRights;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A definition that a POST creates or a PUT updates. Neither does the other's work.
 *
 * @param name what the request calls it outside its JSON, if anything
 */
record OneDefinition(DefinitionKind kind, @Nullable String name, String text) {
  /** {@code project} is null only where a server admin lets the JSON name it. */
  ApplyResult save(Catalog catalog, @Nullable String project, Context request) throws IOException {
    boolean creating = request.method().equals(HandlerType.POST);
    DefinitionFile file = new DefinitionFile(kind.folder() + "/request", text);
    JsonText.parse(file.text(), new Findings(file.path(), true))
        .flatMap(root -> root.get("name").text())
        .ifPresent(this::checkName);
    return catalog.apply(
        List.of(file),
        project,
        false,
        new DefinitionRights(Api.caller(request)).andThen(proposed -> check(proposed, creating)));
  }

  private void checkName(String inJson) {
    if (name != null && !name.isEmpty() && !name.equalsIgnoreCase(inJson)) {
      throw new InvalidInputException(
          "Nothing was saved: the request names the %s '%s', but its JSON '%s'. Make them agree; nothing can be renamed."
              .formatted(kind.label(), name, inJson));
    }
  }

  private void check(ApplyResult proposed, boolean creating) {
    for (ApplyResult.Item item : proposed.items()) {
      if (item.kind() != kind) {
        throw new InvalidInputException(
            "Nothing was saved: this call takes a %s, but the JSON defines a %s."
                .formatted(kind.label(), item.kind().label()));
      }
      boolean isNew = item.outcome() == ApplyResult.Outcome.CREATED;
      if (creating && !isNew) {
        throw new ConflictException(
                "The %s '%s' exists already. Choose another name, or update that one."
                    .formatted(kind.label(), item.name()))
            .coded(ErrorCode.NAME_TAKEN)
            .at("name");
      }
      if (isNew && !creating) {
        throw new NotFoundException(
            "There is no %s '%s' to update. Create it instead."
                .formatted(kind.label(), item.name()));
      }
    }
  }
}
