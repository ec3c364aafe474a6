/**
 * Loads CSV and Parquet files into Hive tables. A value is stored exactly or the import fails, an
 * ambiguous file is refused with the option that settles it, and a failed import leaves the table
 * as it was.
 *
 * <p>{@code FileImport} writes a {@code FileTable}'s typed rows as ORC, and {@code ImportedTables}
 * gives those files to Hive, by way of a {@code Staging} folder. For CSV, text becomes {@code
 * Row}s, a {@code Layout} says which rows and fields hold the table, and a {@code Survey} works out
 * what no definition or option has said.
 */
@NullMarked
package io.kylinmr.imports;

import org.jspecify.annotations.NullMarked;
