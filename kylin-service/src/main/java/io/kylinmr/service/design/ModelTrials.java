package io.kylinmr.service.design;

import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.advisor.trial.KeyGuesser;
import io.kylinmr.advisor.trial.ModelTrial;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.List;

/** Holds an unsaved model against its tables' rows. It changes nothing. */
public record ModelTrials(Designs designs, String project, String modelDesc, boolean reuse) {
  public List<ModelTrial.Finding> tryOut() throws IOException, InterruptedException {
    return new ModelTrial(model(), sampler()).run();
  }

  /** The likeliest key by which the model would join one more of the project's tables. */
  public List<KeyGuesser.Pair> guessKey(TableName name) throws IOException, InterruptedException {
    Model model = model();
    Table table =
        designs
            .catalog()
            .table(project, name)
            .orElseThrow(
                () ->
                    new NotFoundException(
                        "The project '%s' has no table %s. Load or import it first."
                            .formatted(project, name)));
    return new KeyGuesser(model, table, sampler()).guess();
  }

  private Model model() throws IOException {
    return designs.catalog().drafts(project).model(modelDesc);
  }

  private Sampler sampler() {
    return designs.samples().of(Untimed.WHOLE, List.of(), designs.settings(), reuse);
  }
}
