package io.kylinmr.source.hive.imports;

/** What a user can do about a refusal, as a clause for the command line and one for the form. */
enum Remedy {
  TABLE("name one with --table DATABASE.TABLE", "name one in the field Table"),
  APPEND("pass --append", "choose 'Append to them'"),
  REPLACE("pass --replace", "choose 'Replace them'"),
  /** An encoding's name follows. */
  ENCODING("pass --encoding", "set Encoding to"),
  DELIMITER("pass --delimiter", "set Delimiter"),
  DATE_ORDER("pass --date-order dmy or --date-order mdy", "set Date order"),
  EARLIEST_YEAR("pass --earliest-year", "set Earliest year"),
  DECIMAL_MARK("pass --decimal-mark '.' or --decimal-mark ','", "set Decimal mark"),
  HEADER("pass --header", "set Header to 'First row'"),
  NO_HEADER("pass --no-header", "set Header to 'None'"),
  SKIP_LINES("pass --skip-lines", "set Lines to skip");

  private final String withFlags;
  private final String withFields;

  Remedy(String withFlags, String withFields) {
    this.withFlags = withFlags;
    this.withFields = withFields;
  }

  String in(ImportOptions.Wording wording) {
    return wording == ImportOptions.Wording.FLAGS ? withFlags : withFields;
  }
}
