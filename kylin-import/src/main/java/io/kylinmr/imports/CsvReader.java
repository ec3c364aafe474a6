package io.kylinmr.imports;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.InvalidInputException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Streams a file's rows, without the empty ones and those that the user has it skip. */
final class CsvReader implements Closeable {
  static final int MAX_ROW_CHARACTERS = 4_000_000;

  /** A spreadsheet may end in a million. Ten more are allowed for each row that is kept. */
  private static final long MAX_EMPTY_ROWS = 2_000_000;

  private static final int CHARACTERS_PER_EMPTY_ROW = 200;
  private static final int BUFFER_BYTES = 1 << 16;
  private static final char BYTE_ORDER_MARK = '\uFEFF';
  // The decoder reads ahead of the parser, so it marks bad bytes and their row reports them.
  private static final String UNDECODABLE = "\uFFFF";

  /**
   * How fields are separated.
   *
   * @param padded whether spaces around unquoted fields are layout, not data
   */
  record Dialect(char delimiter, boolean padded) {}

  private final SourceFile file;
  private final char delimiter;
  private final InputStream bytes;
  private final CSVParser parser;
  private final Iterator<CSVRecord> records;

  /** What the parser has been given, from before the start of the present row. */
  private final StringBuilder recent = new StringBuilder();

  private long line = 1;
  private long characters;
  private long charactersBeforeRow;
  private long rowsOfEmptyFields;
  private long emptyRowsLeft = MAX_EMPTY_ROWS;

  /** Where the last row began, if it was empty; otherwise -1. */
  private long emptyRowStart = -1;

  CsvReader(SourceFile file, Dialect dialect) throws IOException {
    this.file = file;
    delimiter = dialect.delimiter();
    bytes = Files.newInputStream(file.path());
    Character quote = file.options().quoting().quote();
    try {
      parser =
          CSVFormat.RFC4180
              .builder()
              .setDelimiter(dialect.delimiter())
              .setIgnoreSurroundingSpaces(dialect.padded())
              .setQuote(quote)
              .setNullString(file.options().nullMarker())
              .setQuoteMode(QuoteMode.ALL_NON_NULL) // Makes text of a marker in quotes.
              .get()
              .parse(new Metered(text(dialect)));
    } catch (IOException e) {
      bytes.close();
      throw explained(e);
    }
    records = parser.iterator();
  }

  private Reader text(Dialect dialect) throws IOException {
    boolean gzipped = FileFormat.of(file) == FileFormat.GZIPPED_TEXT;
    PushbackReader text =
        new PushbackReader(
            new InputStreamReader(
                gzipped ? new GZIPInputStream(bytes, BUFFER_BYTES) : bytes,
                file.options()
                    .encoding()
                    .newDecoder()
                    .onMalformedInput(CodingErrorAction.REPLACE)
                    .onUnmappableCharacter(CodingErrorAction.REPLACE)
                    .replaceWith(UNDECODABLE)));
    int first = text.read();
    if (first >= 0 && first != BYTE_ORDER_MARK) {
      text.unread(first);
    }
    Character quote = file.options().quoting().quote();
    Character escape = file.options().quoting().escape();
    return quote == null || escape == null ? text : new EscapedQuotes(text, dialect, quote, escape);
  }

  /** The next row, or null at the end. */
  @Nullable CsvRow next() throws IOException {
    try {
      while (records.hasNext()) {
        CSVRecord record = records.next();
        char first = firstCharacterOf(record);
        CsvRow row = row(record.values());
        line = row.lastLine() + 1;
        charactersBeforeRow = characters;
        if (row.line() > file.options().skipLines()
            && (row.usedWidth() > 0 || keepsEmpty(row, first))) {
          emptyRowsLeft += 10;
          emptyRowStart = -1;
          return row;
        }
        if (row.line() > file.options().skipLines()) {
          countEmptyRow(record.getCharacterPosition());
        }
      }
      return null;
    } catch (UncheckedIOException e) {
      throw explained(requireNonNull(e.getCause()));
    }
  }

  /** A small gzip can hold a billion. A long one counts as several, once the next has begun. */
  private void countEmptyRow(long start) {
    emptyRowsLeft -= 1 + (emptyRowStart < 0 ? 0 : start - emptyRowStart) / CHARACTERS_PER_EMPTY_ROW;
    emptyRowStart = start;
    if (emptyRowsLeft < 0) {
      throw new TooManyEmptyRows(
          "%s, line %d: the file is nearly all empty rows, and has passed the limit of %d. Remove them."
              .formatted(file.name(), line - 1, MAX_EMPTY_ROWS));
    }
  }

  private char firstCharacterOf(CSVRecord record) {
    int start = (int) (record.getCharacterPosition() - (characters - recent.length()));
    char first = recent.charAt(start);
    if (start > BUFFER_BYTES) {
      recent.delete(0, start);
    }
    return first;
  }

  /** Spreadsheets save blank rows as delimiters alone, and databases rows of NULLs. */
  private boolean keepsEmpty(CsvRow row, char first) {
    if (row.width() == 1) {
      // Writers quote a lone empty field to tell it from an empty line.
      return Objects.equals(first, file.options().quoting().quote());
    }
    boolean ofNulls = file.options().nullMarker().isEmpty();
    rowsOfEmptyFields += ofNulls ? 0 : 1;
    return ofNulls;
  }

  /** How many have been passed by. */
  long rowsOfEmptyFields() {
    return rowsOfEmptyFields;
  }

  private CsvRow row(String[] fields) {
    BitSet nulls = new BitSet(0);
    for (int i = 0; i < fields.length; i++) {
      if (fields[i] == null) {
        fields[i] = file.options().nullMarker();
        nulls.set(i);
      } else if (fields[i].contains(UNDECODABLE) || (line == 1 && fields[i].contains("\0"))) {
        throw file.error(
            line,
            "this is not %s text. Save the file as CSV in UTF-8, or %s windows-1252, GBK or whichever it has. Excel's Unicode Text is UTF-16."
                .formatted(file.options().encoding(), file.advise(Remedy.ENCODING)));
      }
    }
    return new CsvRow(line, parser.getCurrentLineNumber(), Arrays.asList(fields), nulls);
  }

  /** How much text has been read, give or take a buffer. */
  long characters() {
    return characters;
  }

  /** Throws the user's error if the file is at fault, and otherwise returns {@code failure}. */
  private IOException explained(IOException failure) {
    if (failure instanceof CSVException) {
      throw file.error(
          line,
          "a quoted field is not closed, or text follows its closing quote. Write a quote inside"
              + " quotes as \"\", or %s if the file has \\\". If quotes are ordinary text, %s. If the separator is not %s, %s."
                  .formatted(
                      file.advise(Remedy.ESCAPE),
                      file.advise(Remedy.NO_QUOTES),
                      CsvSample.spell(delimiter),
                      file.advise(Remedy.DELIMITER)));
    }
    if (failure instanceof ZipException || failure instanceof EOFException) {
      throw new InvalidInputException(
          file.name() + " is cut short or damaged. Copy or compress it again.", failure);
    }
    return failure;
  }

  @Override
  public void close() throws IOException {
    try (bytes) {
      parser.close();
    }
  }

  /** No other delimiter would help. */
  static final class TooManyEmptyRows extends InvalidInputException {
    private static final long serialVersionUID = 1L;

    TooManyEmptyRows(String message) {
      super(message);
    }
  }

  /** Keeps an unclosed quote from drawing the rest of the file into memory. */
  private final class Metered extends FilterReader {
    Metered(Reader text) {
      super(text);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      if (characters - charactersBeforeRow > MAX_ROW_CHARACTERS + length) {
        throw file.error(
            line,
            "the row is longer than the limit of %d characters. Look for a quote that is not closed."
                .formatted(MAX_ROW_CHARACTERS));
      }
      file.stopIfAbandoned();
      int count = super.read(buffer, offset, length);
      characters += Math.max(count, 0);
      recent.append(buffer, offset, Math.max(count, 0));
      return count;
    }
  }
}
