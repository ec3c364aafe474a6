package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.Rows;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that prints data as a table, as CSV or as JSON. */
abstract class FormattedCommand extends Subcommand {
  @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), csv or json.")
  Format format = Format.TABLE;

  /** Prints {@code json} as it is, or {@code rows}, which show the same. Returns exit code 0. */
  final int print(JsonNode json, Rows rows) {
    terminal().data(format, json, rows);
    return 0;
  }

  /** The same, with sentences in place of the table. */
  final int report(JsonNode json, Rows rows, List<String> lines) {
    if (format != Format.TABLE) {
      return print(json, rows);
    }
    lines.forEach(terminal()::result);
    return 0;
  }

  final void remark(String text) {
    terminal().remark(format, text);
  }
}
