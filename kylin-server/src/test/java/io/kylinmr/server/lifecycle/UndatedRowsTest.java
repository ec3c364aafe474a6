package io.kylinmr.server.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.Rollback;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.Job;
import io.kylinmr.query.api.QueryRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Rows that move between the undated segment and the others count once. */
@Timeout(60)
class UndatedRowsTest {
  private static final String CUBE = "c";
  private static final int NONE = Days.UNDATED.from();

  private Site site;
  private int edition;

  @BeforeEach
  void open() throws IOException {
    site = new Site(new MemoryBackend());
    site.define(CUBE, Shape.FULL, Rules.NONE);
  }

  @AfterEach
  void close() {
    site.close();
  }

  @Test
  void aRowThatIsGivenAnOldDateStaysInTheTotal() throws Exception {
    fill(row(0, 1), row(NONE, 10), row(20, 100));
    build(0, 1);
    build(1, 21);

    fill(row(0, 1), row(0, 10), row(20, 100));
    build(21, 22);

    assertThat(total()).isEqualTo("[[111]]");
  }

  @Test
  void aLateRowDoesNotBringBackDeletedDays() throws Exception {
    fill(row(0, 1), row(1, 10), row(2, 100));
    for (int day = 0; day < 3; day++) {
      build(day, day + 1);
    }
    site.admin.change(CUBE, Site.USER, now -> now.delete("19700102000000_19700103000000", true));
    site.finish(site.merges.submit(Site.request(CUBE, new Days(0, 3), true)).id());

    fill(row(0, 1), row(1, 10), row(2, 100), row(2, 1000));
    build(3, 4);

    assertThat(total()).isEqualTo("[[101]]");
  }

  @Test
  void aReleasedSegmentThatCannotBeRebuiltStopsNoBuild() throws Exception {
    fill(row(0, 1), row(1, 10), row(1, 100));
    buildAsReleased(0, 2);

    // That segment took the 100 for a row of its own, and has the last copy of day 0.
    fill(row(1, 10), row(NONE, 100), row(2, 1000));
    Job night = build(2, 3);

    assertThat(total()).isEqualTo("[[1111]]");
    assertThat(night.steps().stream().flatMap(step -> step.warnings().stream()))
        .anyMatch(warning -> warning.contains("`refresh c --start 1970-01-01 --end 1970-01-03`"));

    site.finish(site.builds.refresh(Site.request(CUBE, new Days(0, 2), true)).id());
    assertThat(total()).isEqualTo("[[1110]]");
  }

  @Test
  void releasedSegmentsCanBeRefreshedSideBySide() throws Exception {
    fill(row(0, 1), row(0, 10), row(1, 100), row(1, 1000));
    buildAsReleased(0, 1);
    buildAsReleased(1, 2);

    fill(row(0, 1), row(NONE, 10), row(1, 100), row(NONE, 1000));
    Job first = site.builds.refresh(Site.request(CUBE, new Days(0, 1), false));
    Job second = site.builds.refresh(Site.request(CUBE, new Days(1, 2), false));
    site.finish(first.id());
    site.finish(second.id());

    assertThat(total()).isEqualTo("[[1111]]");
  }

  @Test
  void aReleasedSegmentThatARollbackBringsBackIsRebuiltAgain() throws Exception {
    fill(row(0, 1), row(0, 10));
    buildAsReleased(0, 1);
    fill(row(0, 1), row(NONE, 10));
    site.finish(site.builds.refresh(Site.request(CUBE, new Days(0, 1), false)).id());
    site.cubes.update(
        CUBE,
        cube -> Rollback.of(cube, Site.PROJECT, null, new Actor(Site.USER, site.clock.millis())));

    build(1, 2);

    assertThat(total()).isEqualTo("[[11]]");
  }

  private static SourceData.Visit row(int day, long v) {
    return new SourceData.Visit(day, 0, "web", "ann", v);
  }

  private void fill(SourceData.Visit... rows) throws Exception {
    site.backend.fill(new SourceData(List.of(rows), Map.of(0L, "shop"), ++edition));
  }

  private Job build(int from, int to) throws Exception {
    String id = site.builds.submit(Site.request(CUBE, new Days(from, to), false)).id();
    site.finish(id);
    return site.jobs.get(id);
  }

  /** Release 0.1.0 also took the values that are no dates but sort into the range. */
  private void buildAsReleased(int from, int to) throws Exception {
    build(from, to);
    List<Segment> dated = site.cubes.get(CUBE).datedSegments();
    SegmentFiles files = site.backend.files(dated.get(dated.size() - 1).id());
    SourceStamp stamp = files.stamps().get(0);
    files.writeStamps(List.of(new SourceStamp(stamp.extent(), stamp.tables(), true, null)));
  }

  private String total() throws Exception {
    return site.engine
        .execute(QueryRequest.of(Site.PROJECT, "select sum(v) from visits"))
        .rows()
        .toString();
  }
}
