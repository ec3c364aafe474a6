package io.kylinmr.build.verify;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import java.util.ArrayList;
import java.util.List;

/** Says of the source rows that are in no segment whether the cube should have them. */
final class UnbuiltRows {
  private final Cube cube;
  private final boolean acceptsHoles;
  private final List<TimeRange> holes;

  UnbuiltRows(Cube cube, Settings settings) {
    this.cube = cube;
    acceptsHoles = settings.get(SegmentSettings.ACCEPT_HOLES);
    List<TimeRange> built =
        cube.readySegments().stream()
            .flatMap(segment -> Extent.times(segment.built()).stream())
            .toList();
    holes =
        TimeRange.gapsBetween(built).stream()
            .flatMap(gap -> gap.minus(cube.history().deletedTime()).stream())
            .toList();
  }

  TotalsByExtent newTotals(List<Measure> measures) {
    return new TotalsByExtent(measures, cube.readySegments(), holes);
  }

  List<Verdict> verdictsOn(TotalsByExtent byExtent) {
    List<Verdict> verdicts = new ArrayList<>();
    byExtent.unbuilt().forEach((extent, subtotal) -> verdicts.add(verdictOn(extent, subtotal)));
    return verdicts;
  }

  private Verdict verdictOn(Extent extent, TotalsByExtent.Subtotal subtotal) {
    long rows = subtotal.totals().rows();
    String counted = rows == 1 ? "1 row" : rows + " rows";
    if (!(extent instanceof TimeRange time)) {
      String lack =
          "The source has %s without a date, and the cube has no segment for such rows. Its next build makes one: `build %s`."
              .formatted(counted, cube.name());
      return new Verdict(
          Verdict.Place.UNDATED, extent, rows, Verification.NONE.with(List.of(lack)));
    }
    if (!holes.contains(time)) {
      return new Verdict(Verdict.Place.OUTSIDE, subtotal.span(), rows, Verification.NONE);
    }
    String lack =
        "The source has %s in this hole. Fill it with `%s`."
            .formatted(counted, cube.commandToFill(time));
    return new Verdict(
        Verdict.Place.HOLE,
        time,
        rows,
        Verification.NONE.with(acceptsHoles ? List.of() : List.of(lack)));
  }
}
