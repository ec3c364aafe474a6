/**
 * {@code pg_catalog} and {@code information_schema} over what a caller may see, and an evaluator of
 * PostgreSQL's SELECT that runs queries of them. A statement is parsed into {@link Syntax}, bound
 * to typed closures, and run as nested loops with hash indexes. It can call only the functions that
 * are listed here, and reads nothing but these tables and its session.
 */
@NullMarked
package io.kylinmr.postgres.catalog;

import org.jspecify.annotations.NullMarked;
