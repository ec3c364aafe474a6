/**
 * A model's filter as a typed expression. It is spelled as in Hive, and means what the same
 * condition means in a query. A build gets it as SQL for the source, or as a formula for its tasks.
 */
@NullMarked
package io.kylinmr.metadata.filter;

import org.jspecify.annotations.NullMarked;
