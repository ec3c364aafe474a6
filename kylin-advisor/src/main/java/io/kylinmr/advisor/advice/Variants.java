package io.kylinmr.advisor.advice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.estimate.Estimator;
import io.kylinmr.advisor.estimate.Sizes;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Reads and sizes the designs that are tried on one cube_desc. Each is checked as {@code apply}
 * would.
 */
final class Variants {
  private final DesignJson json;
  private final Function<String, CubeDraft> reader;
  private final Estimator estimator;
  private final Map<Design, Sizes> sized = new HashMap<>();

  Variants(
      ObjectNode written, CubeDraft draft, Function<String, CubeDraft> reader, RowSample sample) {
    this.reader = reader;
    json = new DesignJson(written, draft);
    estimator = new Estimator(draft, sample);
    sized.put(Design.of(draft), estimator.sizes(draft));
  }

  DesignJson json() {
    return json;
  }

  Sizes sizes(Design design) {
    return sized.computeIfAbsent(
        design, same -> estimator.sizes(reader.apply(json.whole(design).toString())));
  }

  CubeDefinition cube(Design design) {
    return sizes(design).draft().definition();
  }
}
