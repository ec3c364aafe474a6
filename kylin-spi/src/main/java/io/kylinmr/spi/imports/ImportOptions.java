package io.kylinmr.spi.imports;

import com.google.common.collect.Maps;
import java.util.Map;
import java.util.Objects;

/**
 * The options of an import as the user wrote them. The {@link Importer} parses and checks them.
 *
 * @param values by the names of an upload's parameters
 */
public record ImportOptions(Map<String, String> values, Wording wording) {
  public static final ImportOptions DEFAULTS = new ImportOptions(Map.of(), Wording.FLAGS);

  /** Whether messages name the command's flags, the form's fields or a request's parameters. */
  public enum Wording {
    FLAGS,
    FIELDS,
    PARAMETERS
  }

  /** An option whose value is null counts as not given. */
  public ImportOptions {
    values = Map.copyOf(Maps.filterValues(values, Objects::nonNull));
  }
}
