package io.kylinmr.imports;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.kylinmr.metadata.table.Column;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a file is, by its first bytes. Names are lost in uploads, and browsers unpack .gz files. */
enum FileFormat {
  PARQUET("PAR[1E]\\p{Cntrl}(?<![\\t\\r\\n])"),
  GZIPPED_TEXT("\\x1F\\x8B"),
  /** Excel's and LibreOffice's are zip archives, and Excel's older ones compound documents. */
  WORKBOOK_OR_ZIP("PK\\x03\\x04|\\xD0\\xCF\\x11\\xE0"),
  /** By zstd, xz, bzip2 or 7-Zip. */
  OTHERWISE_COMPRESSED("\\x28\\xB5\\x2F\\xFD|\\xFD7zXZ|BZh\\d1AY&SY|7z\\xBC\\xAF"),
  TEXT("");

  private static final int SIGNATURE_BYTES = 10;

  private final Pattern signature;

  FileFormat(String signature) {
    this.signature = Pattern.compile(signature);
  }

  static FileFormat of(SourceFile file) throws IOException {
    try (InputStream bytes = Files.newInputStream(file.path())) {
      String start = new String(bytes.readNBytes(SIGNATURE_BYTES), ISO_8859_1);
      return Stream.of(values())
          .filter(format -> format.signature.matcher(start).lookingAt())
          .findFirst()
          .orElseThrow();
    }
  }

  /** {@code defined} are the table's columns, or empty to take them from the file. */
  static FileTable open(SourceFile file, List<Column> defined) throws IOException {
    return switch (of(file)) {
      case TEXT, GZIPPED_TEXT -> new CsvTable(file, defined);
      case PARQUET -> new ParquetTable(file, defined);
      case WORKBOOK_OR_ZIP ->
          throw file.error(
              "is a workbook or a zip archive. Save the sheet as CSV in UTF-8, or unpack the archive.");
      case OTHERWISE_COMPRESSED ->
          throw file.error("is compressed, but not with gzip. Unpack it first.");
    };
  }
}
