package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.ImportResponse;
import io.kylinmr.api.SourceRequests.ImportBody;
import io.kylinmr.api.SourceRequests.ImportFileBody;
import io.kylinmr.api.SourceRequests.ImportMode;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Rows.Quantity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = "Load CSV or Parquet files into Hive tables.",
    footer = Subcommand.EXAMPLE + "import SHOP.ORDERS.csv --project shop")
final class ImportCommand extends DataCommand {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "CSV or Parquet files, each named after its table: DB.TABLE.csv.")
  List<Path> paths = new ArrayList<>();

  @Option(
      names = "--project",
      paramLabel = "NAME",
      required = true,
      description = "The project that has, or gets, the tables' definitions.")
  String project = "";

  @Option(
      names = "--table",
      paramLabel = "DB.TABLE",
      description = "Load all the files into this table.")
  @Nullable String table;

  @Option(names = "--append", description = "Add to a table's rows.")
  boolean append;

  @Option(
      names = "--replace",
      description = "Discard a table's rows, or only those from --start to --end.")
  boolean replace;

  @Option(names = "--start", paramLabel = "DATE", description = "The first date to replace.")
  @Nullable String start;

  @Option(names = "--end", paramLabel = "DATE", description = "The first date after those.")
  @Nullable String end;

  @Option(
      names = "--date-column",
      paramLabel = "COL",
      description = "The column of those dates. Default: the only date or timestamp column.")
  @Nullable String dateColumn;

  @Option(names = "--force", description = "Take a file that the table has the rows of already.")
  boolean force;

  @Option(
      names = "--type",
      paramLabel = "COL=TYPE",
      description = "A column's type, in place of the inferred one. May be repeated.")
  List<String> types = new ArrayList<>();

  @Option(
      names = "--null",
      paramLabel = "TEXT",
      description = "What stands for NULL unless it is quoted, such as NA, or empty. Default: \\N.")
  @Nullable String nullText;

  @Option(
      names = "--quote",
      paramLabel = "CHAR",
      description = "What encloses fields, or none. Default: the double quote.")
  @Nullable String quote;

  @Option(
      names = "--escape",
      paramLabel = "CHAR",
      description = "What comes before a quote inside quotes. Default: another quote.")
  @Nullable String escape;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Default: UTF-8.")
  @Nullable String encoding;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "One character, or tab. Default: what the file shows.")
  @Nullable String delimiter;

  @Option(
      names = "--date-order",
      paramLabel = "ORDER",
      description = "dmy or mdy, for dates like 03/04/2024.")
  @Nullable String dateOrder;

  @Option(
      names = "--earliest-year",
      paramLabel = "YEAR",
      description = "For dates like 3/25/24: the first year that two digits can mean.")
  @Nullable String earliestYear;

  @Option(names = "--decimal-mark", paramLabel = "CHAR", description = "'.' or ','.")
  @Nullable String decimalMark;

  @Option(
      names = "--header",
      negatable = true,
      description = "Whether the first row names the columns.")
  @Nullable Boolean header;

  @Option(
      names = "--skip-lines",
      paramLabel = "N",
      description = "Pass by this many lines above the table. Default: any title.")
  @Nullable String skipLines;

  private final List<ImportFileBody> files = new ArrayList<>();

  @Override
  void prepare() throws IOException {
    if (append && replace) {
      throw CommandException.mistake("Pass --append or --replace, not both.");
    }
    Set<Path> seen = new HashSet<>();
    for (Path path : paths) {
      if (Files.exists(path) && !Files.isRegularFile(path)) {
        throw CommandException.mistake(
            "%s is a folder or a pipe. Name the files themselves.".formatted(path));
      }
      Path real = path.toRealPath();
      if (!seen.add(real)) {
        throw CommandException.mistake(
            "%s is named twice, which would double its rows.".formatted(path));
      }
      files.add(new ImportFileBody(path.toString(), real.toString()));
    }
  }

  @Override
  int run(Rest rest) throws IOException {
    terminal().status("Importing...");
    JsonNode json = rest.post("/import", new ImportBody(project, files, table, mode(), options()));
    Rows rows = new Rows("file", "table", "rows", "columns");
    for (ImportResponse file : Json.list(json, ImportResponse.class)) {
      file.notes().forEach(this::note);
      rows.add(file.file(), file.table(), Quantity.count(file.rows()), file.columns().size());
    }
    return print(json, rows);
  }

  private Map<String, @Nullable String> options() {
    Map<String, @Nullable String> options = new LinkedHashMap<>();
    options.put("start", start);
    options.put("end", end);
    options.put("dateColumn", dateColumn);
    options.put("force", Boolean.toString(force));
    options.put("type", types.isEmpty() ? null : String.join(",", types));
    options.put("null", nullText);
    options.put("quote", quote);
    options.put("escape", escape);
    options.put("encoding", encoding);
    options.put("delimiter", delimiter);
    options.put("dateOrder", dateOrder);
    options.put("earliestYear", earliestYear);
    options.put("decimalMark", decimalMark);
    options.put("header", Objects.toString(header, null));
    options.put("skipLines", skipLines);
    return options;
  }

  private ImportMode mode() {
    if (replace) {
      return start == null && end == null ? ImportMode.REPLACE : ImportMode.REPLACE_RANGE;
    }
    return append ? ImportMode.APPEND : ImportMode.CREATE;
  }
}
