/** PostgreSQL's types and errors, and the text and binary forms of its values. */
@NullMarked
package io.kylinmr.postgres.type;

import org.jspecify.annotations.NullMarked;
