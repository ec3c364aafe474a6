package io.kylinmr.service.sample;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.Times;
import io.kylinmr.service.home.WarmUp;
import io.kylinmr.service.query.LazyQueryEngine;
import io.kylinmr.service.table.ProjectTables;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sets up and builds the example, in a project and a Hive database of its own. */
public record SampleProject(
    Catalog catalog,
    CubeRepository cubes,
    ProjectTables tables,
    Builds builds,
    Scheduler jobs,
    WarmUp warmUp,
    LazyQueryEngine queries,
    Path temporary) {
  private static final TimeRange RANGE =
      new TimeRange(Times.startOf(SampleData.START), Times.startOf(SampleData.END));

  /**
   * Returns the job that builds the example. One that is at work is joined, a paused one resumed,
   * and a finished one repeated only to try other settings, or if its record is gone.
   *
   * @param examples the folder of its definitions
   */
  public synchronized Job build(Path examples, Map<String, String> settings, String submitter)
      throws IOException, InterruptedException {
    Optional<Job> latest = latestJob();
    boolean sameSettings =
        latest.isPresent()
            && latest.get().request().settings().entrySet().containsAll(settings.entrySet());
    Status status = latest.map(Job::status).orElse(Status.DISCARDED);
    if (sameSettings && status == Status.STOPPED) {
      return jobs.resume(latest.get().id());
    }
    if (sameSettings && (status.isActive() || status == Status.FINISHED)) {
      return latest.get();
    }
    if (latest.isPresent() && !status.isActive() && status != Status.FINISHED) {
      jobs.cancel(latest.get().id());
    }
    warmUp.begin();
    catalog.apply(definitions(examples), SampleData.PROJECT, false);
    Path folder = Files.createTempDirectory(temporary, "sample");
    try {
      List<ImportFile> files =
          SampleData.write(folder).stream()
              .map(
                  file ->
                      new ImportFile(file, file.getFileName().toString(), ImportOptions.DEFAULTS))
              .toList();
      tables.importFiles(SampleData.PROJECT, files, null, Importer.Mode.REPLACE);
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    // The example ends with a query, and so small a build leaves a core free to get ready for it.
    queries.warmUp();
    return builds.submit(
        new BuildRequest(
            SampleData.CUBE,
            SampleData.START.toString(),
            SampleData.END.toString(),
            false,
            settings,
            submitter));
  }

  private Optional<Job> latestJob() throws IOException {
    Optional<Segment> segment =
        cubes.get(SampleData.CUBE).segments().stream()
            .filter(candidate -> candidate.extent().contains(RANGE))
            .max(Comparator.comparingLong(Segment::createdAt));
    if (segment.isEmpty()) {
      return Optional.empty();
    }
    // A user's cube of the same name is not the example.
    return jobs.find(segment.get().jobId())
        .filter(job -> job.request().project().equalsIgnoreCase(SampleData.PROJECT));
  }

  private static List<DefinitionFile> definitions(Path examples) throws IOException {
    List<DefinitionFile> files = new ArrayList<>();
    for (DefinitionKind kind :
        List.of(
            DefinitionKind.PROJECT,
            DefinitionKind.TABLE,
            DefinitionKind.MODEL_DESC,
            DefinitionKind.CUBE_DESC)) {
      for (Path file : MoreFiles.listFiles(examples.resolve(kind.folder()))) {
        if (file.getFileName().toString().matches("\\w.*\\.json")) {
          files.add(DefinitionFile.decode(file.toString(), Files.readAllBytes(file)));
        }
      }
    }
    return files;
  }
}
