package io.kylinmr.service.design;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.AdvisorSettings;
import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.advisor.advice.Advisor;
import io.kylinmr.advisor.advice.Evidence;
import io.kylinmr.advisor.estimate.Estimate;
import io.kylinmr.advisor.estimate.Estimator;
import io.kylinmr.advisor.fromsql.Designed;
import io.kylinmr.advisor.fromsql.SqlDesigner;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.catalog.Audience;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.Drafts;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.service.build.Times;
import io.kylinmr.service.query.LazyQueryEngine;
import io.kylinmr.spi.source.Lookups;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Estimates and advice, for saved cubes and for drafts. It changes nothing. */
public record Designs(
    Catalog catalog,
    SampleCache samples,
    LazyQueryEngine queries,
    QueryLog log,
    Settings settings,
    Clock clock) {
  /** The cube_desc to estimate or advise on. {@code name} is its cube's name in the query log. */
  public record Subject(
      String name, String text, CubeDraft draft, Function<String, CubeDraft> reader) {}

  /** Which rows to sample: by default, all from the cube's first start on. */
  public record Scope(@Nullable String start, @Nullable String end, boolean reuse) {
    public static final Scope ALL = new Scope(null, null, false);
  }

  private static final ObjectMapper JSON = new ObjectMapper();

  public Subject saved(String cube) throws IOException {
    DeclaredCube declared = catalog.cube(cube);
    Subject read = draft(declared.project(), catalog.cubeDescJson(cube), null);
    return new Subject(declared.definition().name(), read.text(), read.draft(), read.reader());
  }

  /** Without a project, it is the one that has the cube's model. */
  public Subject draft(@Nullable String project, String cubeDesc, @Nullable String modelDesc)
      throws IOException {
    Drafts drafts = catalog.drafts(project == null ? projectOf(cubeDesc) : project);
    Model model = modelDesc == null ? null : drafts.model(modelDesc);
    CubeDraft draft = drafts.cube(cubeDesc, model);
    return new Subject(
        draft.definition().name(), cubeDesc, draft, text -> drafts.cube(text, model));
  }

  private String projectOf(String cubeDesc) throws IOException {
    String model = Drafts.modelNameIn(cubeDesc).orElse("");
    List<String> all = catalog.projects();
    List<String> found = new ArrayList<>();
    for (String project : all) {
      if (all.size() == 1
          || catalog.models(project).stream().anyMatch(any -> any.name().equalsIgnoreCase(model))) {
        found.add(project);
      }
    }
    if (found.size() != 1) {
      throw new InvalidInputException(
          "%s project has the definition's model. Name the project."
              .formatted(found.isEmpty() ? "No" : "More than one"));
    }
    return found.get(0);
  }

  public Estimate estimate(Subject subject, Scope scope) throws IOException, InterruptedException {
    CubeDraft draft = subject.draft();
    RowSample sample =
        sample(subject, scope, new LinkedHashSet<>(draft.definition().flatColumns()));
    return new Estimator(draft, sample).sizes(draft).total();
  }

  /**
   * Logged queries count only if this audience could have sent them. The other parameters are those
   * of {@link Advisor#advise}.
   */
  public Advice advise(
      Subject subject,
      Audience audience,
      Scope scope,
      @Nullable Long budget,
      @Nullable List<String> only)
      throws IOException, InterruptedException {
    String project = subject.draft().cube().project();
    CubeDefinition cube = subject.draft().definition().named(subject.name());
    List<String> siblings =
        catalog.cubes(project).stream()
            .map(DeclaredCube::definition)
            .filter(other -> other.model().name().equalsIgnoreCase(cube.model().name()))
            .map(CubeDefinition::name)
            .toList();
    Evidence evidence =
        Evidence.of(
            cube,
            siblings,
            log.read(project),
            sql -> queries.get().parts(QueryRequest.of(project, audience, sql)));
    RowSample sample = sample(subject, scope, Advisor.columnsToSample(cube, evidence));
    return new Advisor(JSON.readValue(subject.text(), ObjectNode.class), subject.reader(), sample)
        .advise(evidence, settings.get(AdvisorSettings.MIN_QUERIES), budget, only);
  }

  /** The parameters are those of {@link SqlDesigner#design}. */
  public Designed fromSql(
      String project, List<String> statements, @Nullable String name, @Nullable Long budget)
      throws IOException, InterruptedException {
    List<String> taken =
        Stream.concat(
                catalog.cubes().stream().map(cube -> cube.definition().name()),
                catalog.models(project).stream().map(Model::name))
            .toList();
    return new SqlDesigner(
            catalog.drafts(project),
            sql -> queries.get().parts(QueryRequest.of(project, sql)),
            samples.of(Untimed.WHOLE, List.of(), settings, false),
            Lookups.limitMb(settings) << 20)
        .design(statements, name, taken, budget);
  }

  RowSample sample(Subject subject, Scope scope, Set<ColumnRef> columns)
      throws IOException, InterruptedException {
    CubeDefinition cube = subject.draft().definition();
    Extent extent =
        cube.model().partitioning() == null
            ? Untimed.WHOLE
            : new TimeRange(
                scope.start() == null
                    ? subject.draft().cube().firstStart()
                    : Times.parse(scope.start(), clock),
                scope.end() == null ? Long.MAX_VALUE : Times.parse(scope.end(), clock));
    return samples
        .of(extent, cube.nullStrings(), subject.draft().cube().settings(), scope.reuse())
        .sample(cube.model(), columns);
  }
}
