package io.kylinmr.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.HiveDifference;
import io.kylinmr.metadata.model.Model;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The catalog as it would be after applying some files. Making one changes nothing. */
final class ProposedCatalog {
  private final Projects before;
  private final ReaderContext context;
  private final Map<Document.Key, Document> stored = new TreeMap<>();
  private final Map<Document.Key, ParsedDocument> given = new TreeMap<>();
  private final Map<Document.Key, String> paths = new HashMap<>();
  private final SortedMap<String, String> projectNames =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Findings> findings = new ArrayList<>();
  private final List<Project> changed = new ArrayList<>();

  private ProposedCatalog(Projects before, ReaderContext context) {
    this.before = before;
    this.context = context;
    before.documents().forEach(document -> stored.put(document.key(), document));
  }

  /** Throws RefusedFilesException with every problem found. */
  static ProposedCatalog of(
      List<DefinitionFile> files,
      @Nullable String project,
      Projects before,
      ReaderContext context) {
    if (files.isEmpty()) {
      throw new InvalidInputException(
          "There is nothing to apply. Give some .json definition files.");
    }
    if (project != null) {
      Node.checkName(project);
    }
    ProposedCatalog proposal = new ProposedCatalog(before, context);
    proposal.place(proposal.identify(files), project);
    proposal.projectNames.values().forEach(proposal::resolve);
    proposal.checkCubeNames();
    ImmutableListMultimap<String, String> errors =
        proposal.findings.stream()
            .collect(
                ImmutableListMultimap.flatteningToImmutableListMultimap(
                    Findings::file, file -> file.errors().stream()));
    if (!errors.isEmpty()) {
      throw new RefusedFilesException(errors);
    }
    return proposal;
  }

  /** The projects that the files go to, as they would be. */
  List<Project> changed() {
    return changed;
  }

  List<Document> documents() {
    Map<Document.Key, Document> documents = new TreeMap<>(stored);
    given.forEach((key, source) -> documents.put(key, source.document()));
    return List.copyOf(documents.values());
  }

  ApplyResult result() {
    return new ApplyResult(
        given.values().stream()
            .map(ParsedDocument::document)
            .map(it -> new ApplyResult.Item(it.kind(), it.project(), it.name(), outcome(it)))
            .toList(),
        findings.stream().flatMap(file -> file.notes().stream()).distinct().toList());
  }

  private ApplyResult.Outcome outcome(Document document) {
    Document old = stored.get(document.key());
    if (old == null) {
      return ApplyResult.Outcome.CREATED;
    }
    return JsonText.same(old.text(), document.text())
        ? ApplyResult.Outcome.UNCHANGED
        : ApplyResult.Outcome.CHANGED;
  }

  private List<IdentifiedFile> identify(List<DefinitionFile> files) {
    List<IdentifiedFile> identified = new ArrayList<>();
    for (DefinitionFile file : new LinkedHashSet<>(files)) {
      IdentifiedFile.identify(file, track(file, true)).ifPresent(identified::add);
    }
    return identified;
  }

  private Findings track(DefinitionFile file, boolean strict) {
    Findings own = new Findings(file.path(), strict);
    findings.add(own);
    return own;
  }

  private void place(List<IdentifiedFile> files, @Nullable String project) {
    if (project == null) {
      ProjectAssigner.of(files, before).forEach((file, to) -> to.forEach(name -> add(file, name)));
    } else {
      files.forEach(file -> add(file, project));
    }
    for (String name : projectNames.values()) {
      String text = JsonText.with("{}", "name", name);
      Document bare = new Document(DefinitionKind.PROJECT, name, name, text);
      if (!stored.containsKey(bare.key())) {
        given.putIfAbsent(bare.key(), ParsedDocument.stored(bare));
      }
    }
  }

  private void add(IdentifiedFile file, String wanted) {
    String project =
        projectNames.computeIfAbsent(
            wanted, name -> before.find(name).map(Project::name).orElse(name));
    Document document = new Document(file.kind(), project, file.name(), file.file().text());
    if (file.kind() == DefinitionKind.PROJECT) {
      boolean renamed = !file.name().equalsIgnoreCase(project);
      if (renamed) {
        file.root().get("name").note("This is applied as the project '%s'.", project);
      }
      String text = renamed ? JsonText.with(document.text(), "name", project) : document.text();
      document = new Document(file.kind(), project, project, text);
    }
    Document.Key key =
        document.name().isEmpty()
            ? new Document.Key(project, file.kind(), file.file().path())
            : document.key();
    String other = paths.putIfAbsent(key, file.file().path());
    if (other != null) {
      file.root()
          .get("name")
          .error(
              "%s also defines the %s '%s' of project '%s'. Apply only one of them.",
              other, file.kind().label(), document.name(), project);
      return;
    }
    // What was accepted once is accepted again, even if a limit has been lowered since.
    Findings own = track(file.file(), outcome(document) != ApplyResult.Outcome.UNCHANGED);
    given.put(
        key,
        new ParsedDocument(
            document, JsonText.parse(document.text(), own).orElseThrow(), own, true));
  }

  private void resolve(String name) {
    Map<Document.Key, ParsedDocument> sources = new TreeMap<>();
    given.forEach(
        (key, source) -> {
          if (source.document().project().equals(name)) {
            sources.put(key, source);
          }
        });
    Optional<Project> old = before.find(name);
    for (Document document : old.map(Project::documents).orElse(List.of())) {
      sources.computeIfAbsent(document.key(), key -> ParsedDocument.stored(document));
    }
    Project project = ProjectReader.read(name, List.copyOf(sources.values()), context);
    for (ParsedDocument source : sources.values()) {
      if (source.document().kind() == DefinitionKind.MODEL_DESC) {
        checkFilter(source, project, old);
      }
      if (!source.given() && !source.findings().errors().isEmpty()) {
        findings.add(source.findings());
      }
    }
    changed.add(project);
  }

  private void checkFilter(ParsedDocument source, Project project, Optional<Project> old) {
    Model model = project.models().get(source.document().name());
    if (model == null || model.filter().isEmpty()) {
      return;
    }
    Node node = source.root().get("filter_condition");
    node.note(
        "The cubes of this model hold only the rows where %s. %s",
        model.filter(),
        model.implicitFilter()
            ? "Every query of them leaves the other rows out, without saying so."
            : "They answer only queries that have this condition too, unless the model has `filter_implicit`.");
    HiveDifference.in(model, List.of())
        .forEach(
            difference ->
                node.note(
                    "A filter means what it does in a query, not in Hive: %s.", difference.rule()));
    Optional<Model> earlier = old.map(it -> it.models().get(model.name()));
    if (!source.given() && earlier.equals(Optional.of(model))) {
      return;
    }
    faultOf(model)
        .ifPresent(
            fault -> {
              // A fault that an earlier release accepted must not block changes to other files.
              if (node.isStrict() || earlier.flatMap(this::faultOf).isEmpty()) {
                node.error(fault);
              } else {
                node.note(
                    "%s Until then its cubes neither build nor answer.",
                    String.valueOf(fault.getMessage()));
              }
            });
  }

  private Optional<InvalidInputException> faultOf(Model model) {
    try {
      context.filterCheck().check(model);
      return Optional.empty();
    } catch (InvalidInputException e) {
      return Optional.of(e);
    }
  }

  private void checkCubeNames() {
    List<Project> after = new ArrayList<>(changed);
    before.all().stream().filter(old -> !projectNames.containsKey(old.name())).forEach(after::add);
    for (Project project : changed) {
      for (String cube : project.descriptors().keySet()) {
        for (Project other : after) {
          if (!other.name().equals(project.name()) && other.descriptors().containsKey(cube)) {
            reportDuplicateName(project, cube);
          }
        }
      }
    }
  }

  private void reportDuplicateName(Project project, String cube) {
    Stream.of(DefinitionKind.CUBE, DefinitionKind.CUBE_DESC)
        .map(kind -> new Document.Key(project.name(), kind, cube))
        .flatMap(key -> Stream.ofNullable(given.get(key)))
        .findFirst()
        .orElseGet(
            () -> tracked(ParsedDocument.stored(requireNonNull(project.descriptors().get(cube)))))
        .root()
        .get("name")
        .error(
            "Another project has a cube '%s' too. A cube's name is unique across projects; rename one.",
            cube);
  }

  private ParsedDocument tracked(ParsedDocument source) {
    findings.add(source.findings());
    return source;
  }
}
