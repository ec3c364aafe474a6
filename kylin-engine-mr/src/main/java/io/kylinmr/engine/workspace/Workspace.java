package io.kylinmr.engine.workspace;

import com.google.common.base.Suppliers;
import io.kylinmr.cube.cleanup.CleanupTarget;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.engine.cluster.ClusterHadoop;
import io.kylinmr.engine.cluster.YarnLauncher;
import io.kylinmr.engine.embedded.EmbeddedHadoop;
import io.kylinmr.engine.embedded.LocalLauncher;
import io.kylinmr.engine.launch.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;

/**
 * An installation's files: {@code segments/ID} lasts as long as its segment, and {@code work/ID} as
 * long as its build. Nothing stored names the root, so it can be moved.
 */
public final class Workspace {
  private final Supplier<HadoopFolder> root;
  private final SegmentDefinitions definitions = SegmentDefinitions.in(this::files);
  private final Launcher launcher;

  private Workspace(Supplier<HadoopFolder> root, Launcher launcher) {
    this.root = root;
    this.launcher = launcher;
  }

  /** A workspace on HDFS, whose jobs run on YARN. */
  public static Workspace onCluster(ClusterHadoop hadoop) {
    return new Workspace(
        Suppliers.memoize(() -> new HadoopFolder(hadoop.configuration(), hadoop.root())),
        new YarnLauncher(hadoop.yarn()));
  }

  /** A workspace on the local disk, whose jobs run in this process. Hadoop loads at first use. */
  public static Workspace embedded(Path folder) {
    return new Workspace(
        Suppliers.memoize(
            () -> {
              // Only a process that was killed leaves its jobs' staging files here.
              FileUtils.deleteQuietly(folder.resolve("tmp").toFile());
              return new HadoopFolder(
                  EmbeddedHadoop.configuration(folder.resolve("tmp")),
                  new org.apache.hadoop.fs.Path(folder.toAbsolutePath().normalize().toUri()));
            }),
        new LocalLauncher());
  }

  public HadoopFolder segmentFolder(String segmentId) {
    return segments().child(segmentId);
  }

  private HadoopFolder segments() {
    return root.get().child("segments");
  }

  public HadoopFolder workFolder(String id) {
    return work().child(id);
  }

  private HadoopFolder work() {
    return root.get().child("work");
  }

  public List<CleanupTarget> storehouses() {
    return List.of(
        new FolderCleanup(CleanupTarget.Kind.SEGMENT_FILES, this::segments),
        new FolderCleanup(CleanupTarget.Kind.WORKING_FILES, this::work));
  }

  public SegmentDefinitions definitions() {
    return definitions;
  }

  /** Deletes a work folder, after killing any job that still writes there. */
  public void clearWork(String id) throws IOException {
    launcher.stop(id);
    workFolder(id).delete();
  }

  public Launcher launcher() {
    return launcher;
  }

  public SegmentFiles files(String segmentId) {
    return new SegmentFiles(segmentFolder(segmentId));
  }

  public SegmentReport report(Segment segment) throws IOException {
    return SegmentReport.of(files(segment.id()));
  }
}
