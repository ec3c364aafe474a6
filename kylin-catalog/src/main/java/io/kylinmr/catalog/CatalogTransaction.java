package io.kylinmr.catalog;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.DeclaredCube;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A series of changes, each seeing the last, that {@link Catalog#inTransaction} saves together. */
public final class CatalogTransaction {
  /** It may run more than once, so it must touch nothing but the transaction. */
  @FunctionalInterface
  public interface Work<T> {
    T run(CatalogTransaction transaction) throws IOException;
  }

  private final ReaderContext context;
  private final SegmentGuard segments;
  private Projects projects;
  private List<Document> documents;

  CatalogTransaction(Projects base, ReaderContext context, SegmentGuard segments) {
    this.context = context;
    this.segments = segments;
    projects = base;
    documents = base.documents();
  }

  /** As {@link Catalog#apply}. A refusal leaves the transaction as it was. */
  public ApplyResult apply(
      List<DefinitionFile> files, @Nullable String project, Consumer<ApplyResult> veto)
      throws IOException {
    ProposedCatalog proposal = ProposedCatalog.of(files, project, projects, context);
    ApplyResult result = proposal.result();
    veto.accept(result);
    List<String> meaning = segments.check(projects, proposal.changed());
    projects = projects.with(proposal.changed());
    documents = proposal.documents();
    return result.noting(meaning);
  }

  /** A definition as it was written; empty if there is none yet. */
  public Optional<String> text(String project, Reference definition) {
    return projects
        .find(project)
        .flatMap(found -> found.find(definition.kind(), definition.name()))
        .map(Document::text);
  }

  public DeclaredCube cube(String name) {
    return requireNonNull(projects.withCube(name).cubes().get(name));
  }

  List<Document> documents() {
    return documents;
  }
}
