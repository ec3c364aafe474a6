package io.kylinmr.advisor.estimate;

import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDraft;
import java.util.LinkedHashMap;
import java.util.Map;

/** Sizes a cube, and variants of it, from one sample. */
public final class Estimator {
  private final RowSample sample;
  private final SampleCodecs codecs;
  private final Calibration calibration;

  /** The sample must have the flat columns of {@code draft}, and of any variant. */
  public Estimator(CubeDraft draft, RowSample sample) {
    this.sample = sample;
    codecs = new SampleCodecs(sample);
    Sizes rough = sizes(draft, Calibration.NONE);
    Map<Long, Double> bytes = new LinkedHashMap<>();
    Lattice.of(draft).weights().forEach((id, weight) -> bytes.put(id, weight * rough.bytes(id)));
    calibration =
        sample.size() == 0
            ? Calibration.NONE
            : Calibration.of(sample, codecs.ofSample(draft.definition()), bytes);
  }

  public Sizes sizes(CubeDraft draft) {
    return sizes(draft, calibration);
  }

  private Sizes sizes(CubeDraft draft, Calibration scale) {
    return new Sizes(draft, sample, codecs.ofSource(draft.definition()), scale);
  }
}
