package io.kylinmr.advisor.advice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.UnanswerableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The change to a cube that would answer one refused query.
 *
 * @param changes a sentence for each, with a warning if they publish single rows
 * @param cubeDesc the whole definition with them
 */
public record Remedy(List<String> changes, ObjectNode cubeDesc) {
  /**
   * Empty if no change would do.
   *
   * @param evidence whose refused parts are the query's
   * @param sample with the {@link Advisor#columnsToSample}
   */
  public static Optional<Remedy> of(
      ObjectNode written, Function<String, CubeDraft> reader, Evidence evidence, RowSample sample) {
    CubeDraft draft = reader.apply(written.toString());
    DesignJson json = new DesignJson(written, draft);
    Function<Design, CubeDefinition> read =
        design -> reader.apply(json.whole(design).toString()).definition();
    Design design = Design.of(draft);
    List<String> changes = new ArrayList<>();
    for (Suggestion suggestion : new RefusedQueries(draft, sample, evidence, read).suggestions()) {
      design = suggestion.change().apply(design);
      changes.add(
          switch (suggestion.kind()) {
            case ADD_DIMENSION -> "Add the dimension %s.".formatted(suggestion.subjects().get(0));
            case ADD_MEASURE -> "Add the measure %s.".formatted(suggestion.subjects().get(0));
            default -> "Keep the rows, since no small cuboid would answer.";
          });
    }
    CubeDefinition changed = read.apply(design);
    if (changes.isEmpty() || !evidence.refused().stream().allMatch(it -> answers(changed, it))) {
      return Optional.empty();
    }
    KeptColumns rows = new KeptColumns(changed.model(), sample);
    List<ColumnRef> published = rows.beyond(draft.definition().rowColumns(), changed.rowColumns());
    if (!published.isEmpty()) {
      changes.add(rows.warning(published) + ".");
    }
    return Optional.of(new Remedy(changes, json.whole(design)));
  }

  /** Whether the definition has all that a part needs, whatever its segments hold. */
  public static boolean answers(CubeDefinition cube, QueryPart part) {
    try {
      part.dimensionsRead(cube);
      return true;
    } catch (UnanswerableException lacking) {
      return false;
    }
  }
}
