/** PostgreSQL's templates for TO_CHAR, TO_DATE and TO_TIMESTAMP. */
@NullMarked
package io.kylinmr.query.format;

import org.jspecify.annotations.NullMarked;
