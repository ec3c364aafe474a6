package io.kylinmr.spi.imports;

import java.nio.file.Path;
import java.util.function.BooleanSupplier;

/**
 * A local file to import.
 *
 * @param name what the user calls the file, for messages
 * @param abandoned asked while the file is read. If so, the import stops and changes nothing
 */
public record ImportFile(Path path, String name, ImportOptions options, BooleanSupplier abandoned) {
  /** A file that is read to its end, whoever waits. */
  public ImportFile(Path path, String name, ImportOptions options) {
    this(path, name, options, () -> false);
  }
}
