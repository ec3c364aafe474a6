/**
 * Hive as the rest of the product sees it: statements, table descriptions, and SQL text in which a
 * user's names and values stay names and values. Values never shift with the machine's time zone.
 */
@NullMarked
package io.kylinmr.hive;

import org.jspecify.annotations.NullMarked;
