/**
 * Loads CSV and Parquet files into Hive tables. A value is stored exactly or the import fails, an
 * ambiguous file is refused with the option that settles it, and a failed import leaves the table
 * as it was.
 *
 * <p>{@code HiveImporter} writes a {@code FileTable}'s typed rows as ORC, and {@code
 * ImportedTables} gives those files to Hive, by way of a {@code Staging} folder. For CSV, a {@code
 * CsvReader} splits the text, a {@code CsvLayout} says which rows and fields hold the table, and
 * {@code TypeInference} works out what no definition or option has said.
 */
@NullMarked
package io.kylinmr.imports;

import org.jspecify.annotations.NullMarked;
