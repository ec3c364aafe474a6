package io.kylinmr.spi.workspace;

import com.google.common.base.Suppliers;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.spi.CleanupTarget;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * An installation's files: {@code segments/ID} lasts as long as its segment, a file in {@code
 * shared} as long as a segment links to it, and {@code work/ID} as long as its build. Nothing
 * stored names the root, so it can be moved.
 */
public final class Workspace {
  private final Supplier<SharedFolder> root;
  private final SegmentDefinitions definitions = SegmentDefinitions.in(this::files);

  /** Finding the root loads Hadoop or asks a cluster, so it is left until first use. */
  public Workspace(Supplier<SharedFolder> root) {
    this.root = Suppliers.memoize(root::get);
  }

  /** As it is stored, with links in place of some files. */
  public SharedFolder segmentFolder(String segmentId) {
    return segments().child(segmentId);
  }

  public SegmentFolder contents(String segmentId) {
    return new SegmentFolder(segmentFolder(segmentId), shared());
  }

  private SharedFiles shared() {
    return new SharedFiles(root.get().child("shared"));
  }

  private SharedFolder segments() {
    return root.get().child("segments");
  }

  public SharedFolder workFolder(String id) {
    return work().child(id);
  }

  /** Holds what stopped servers have saved of a cube's live tail. */
  public SharedFolder tailFolder(String cube) {
    return root.get().child("tails").child(cube.toLowerCase(Locale.ROOT));
  }

  private SharedFolder work() {
    return root.get().child("work");
  }

  public List<CleanupTarget> cleanupTargets() {
    return List.of(
        new FolderCleanup(CleanupTarget.Kind.SEGMENT_FILES, this::segments, this::shared),
        new FolderCleanup(CleanupTarget.Kind.WORKING_FILES, this::work, null));
  }

  public SegmentDefinitions definitions() {
    return definitions;
  }

  public SegmentFiles files(String segmentId) {
    return new SegmentFiles(contents(segmentId));
  }

  public SegmentReport report(Segment segment) throws IOException {
    return SegmentReport.of(files(segment.id()));
  }
}
