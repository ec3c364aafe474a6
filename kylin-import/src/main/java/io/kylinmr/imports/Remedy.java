package io.kylinmr.imports;

import io.kylinmr.spi.imports.ImportOptions.Wording;

/** What a user can do about a refusal, worded for the command line, the console and REST. */
enum Remedy {
  TABLE(
      "name one with --table DATABASE.TABLE",
      "name one in the field Table",
      "name one in the parameter table"),
  APPEND("pass --append", "choose 'Append to them'", "send mode=append"),
  REPLACE("pass --replace", "choose 'Replace them'", "send mode=replace"),
  REPLACE_RANGE(
      "pass --replace with --start and --end",
      "choose 'Replace a range of dates' and set Start and End",
      "send mode=replace_range with start and end"),
  DATE_COLUMN("pass --date-column", "set Date column", "send dateColumn"),
  FORCE("pass --force", "set Repeated file to 'Import it again'", "send force=true"),
  /** An encoding's name follows. */
  ENCODING("pass --encoding", "set Encoding to", "send encoding as"),
  DELIMITER("pass --delimiter", "set Delimiter", "send delimiter"),
  QUOTES("pass --quote '\"'", "set Quotes to 'Double'", "send quote=%22"),
  NO_QUOTES("pass --quote none", "set Quotes to 'None'", "send quote=none"),
  ESCAPE("pass --escape '\\'", "set Escape to \\", "send escape=%5C"),
  /** The text follows. */
  NULL_TEXT("pass --null", "set NULL text to", "send null as"),
  /** COLUMN=TYPE follows. */
  TYPE("pass --type", "set Column types to", "send type as"),
  DATE_ORDER(
      "pass --date-order dmy or --date-order mdy",
      "set Date order",
      "send dateOrder=dmy or dateOrder=mdy"),
  EARLIEST_YEAR("pass --earliest-year", "set Earliest year", "send earliestYear"),
  DECIMAL_MARK(
      "pass --decimal-mark '.' or --decimal-mark ','", "set Decimal mark", "send decimalMark"),
  HEADER("pass --header", "set Header to 'First row'", "send header=true"),
  NO_HEADER("pass --no-header", "set Header to 'None'", "send header=false"),
  SKIP_LINES("pass --skip-lines", "set Lines to skip", "send skipLines");

  private final String withFlags;
  private final String withFields;
  private final String withParameters;

  Remedy(String withFlags, String withFields, String withParameters) {
    this.withFlags = withFlags;
    this.withFields = withFields;
    this.withParameters = withParameters;
  }

  String in(Wording wording) {
    return switch (wording) {
      case FLAGS -> withFlags;
      case FIELDS -> withFields;
      case PARAMETERS -> withParameters;
    };
  }
}
