package io.kylinmr.catalog;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.ConflictException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Works out which documents remain after a deletion, and refuses to delete one that is in use. */
final class Removal {
  private Removal() {}

  /** Returns all documents but these. The project need not load: deleting may be what mends it. */
  static List<Document> of(
      Projects before, String project, DefinitionKind kind, List<String> names) {
    Project owner = before.get(project);
    List<Document> toDelete = names.stream().map(name -> owner.document(kind, name)).toList();
    for (Document document : toDelete) {
      List<String> users =
          owner.documents().stream()
              .filter(other -> uses(other, document))
              .map(other -> "the %s '%s'".formatted(other.kind().label(), other.name()))
              .toList();
      if (!users.isEmpty()) {
        throw new ConflictException(
            "Nothing was deleted: the %s '%s' is needed by %s%s. Only what nothing uses can be deleted."
                .formatted(
                    kind.label(),
                    document.name(),
                    users.get(0),
                    users.size() == 1 ? "" : " and " + (users.size() - 1) + " more"));
      }
    }
    Set<Document> gone = new HashSet<>(toDelete);
    owner.documents().stream()
        .filter(other -> kind == DefinitionKind.TABLE && other.kind().isPartOfTable())
        .filter(other -> names.stream().anyMatch(other.name()::equalsIgnoreCase))
        .forEach(gone::add);
    return before.documents().stream().filter(document -> !gone.contains(document)).toList();
  }

  /**
   * All documents but a cube's instance, and its cube_desc unless another instance has that too.
   */
  static List<Document> ofCube(Projects before, String cube) {
    Project owner = before.withCube(cube);
    Document descriptor = requireNonNull(owner.descriptors().get(cube));
    Document.Key instance = new Document.Key(owner.name(), DefinitionKind.CUBE, cube);
    boolean shared = Collections.frequency(owner.descriptors().values(), descriptor) > 1;
    return before.documents().stream()
        .filter(document -> !document.key().equals(instance))
        .filter(document -> shared || !document.equals(descriptor))
        .toList();
  }

  private static boolean uses(Document user, Document used) {
    // A project only lists its members.
    if (user.kind() == DefinitionKind.PROJECT || user.kind().isPartOfTable()) {
      return false;
    }
    return used.kind() == DefinitionKind.PROJECT
        || new IdentifiedFile(
                user.toFile(), user.kind(), user.name(), ParsedDocument.stored(user).root())
            .references()
            .contains(new Reference(used.kind(), used.name()));
  }
}
