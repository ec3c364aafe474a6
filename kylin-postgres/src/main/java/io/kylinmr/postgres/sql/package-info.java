/** The text of statements, a session's settings, and the way to have a SELECT answered. */
@NullMarked
package io.kylinmr.postgres.sql;

import org.jspecify.annotations.NullMarked;
