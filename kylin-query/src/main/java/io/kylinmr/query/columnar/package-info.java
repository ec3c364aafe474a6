/**
 * Runs the usual operators on batches of columns. A value is a long that sorts as the value does: a
 * number itself, or a place in a dictionary. So one kernel, the cubing one, groups, sorts and joins
 * every type, and only the rows that are returned are decoded. Whatever does not fit a long, and
 * every rarer function and operator, goes through the code that Calcite generates.
 */
@NullMarked
package io.kylinmr.query.columnar;

import org.jspecify.annotations.NullMarked;
