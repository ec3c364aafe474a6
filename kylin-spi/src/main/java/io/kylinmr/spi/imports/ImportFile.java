package io.kylinmr.spi.imports;

import java.nio.file.Path;

/**
 * A local file to import.
 *
 * @param name what the user calls the file, for messages
 */
public record ImportFile(Path path, String name, ImportOptions options) {}
