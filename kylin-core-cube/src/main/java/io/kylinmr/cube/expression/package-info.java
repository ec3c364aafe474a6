/**
 * Works out formulas on batches of rows. Each part has a vector of its own, and fills only the rows
 * that reach it, so a guarded row cannot fail. A value becomes an object only if it is unusual, as
 * a number beyond 64 bits is, or goes to a regular expression.
 */
@NullMarked
package io.kylinmr.cube.expression;

import org.jspecify.annotations.NullMarked;
