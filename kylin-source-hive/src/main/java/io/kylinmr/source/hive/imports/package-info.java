/**
 * Loads CSV files into Hive tables. A value is stored exactly or the import fails, an ambiguous
 * file is refused with the flag that settles it, and a failed import leaves the table as it was.
 *
 * <p>Text becomes {@code Row}s, a {@code Layout} says which rows and fields hold the table, a
 * {@code Survey} works out what no definition or option has said, and {@code CsvTable} gives typed
 * values.
 */
@NullMarked
package io.kylinmr.source.hive.imports;

import org.jspecify.annotations.NullMarked;
