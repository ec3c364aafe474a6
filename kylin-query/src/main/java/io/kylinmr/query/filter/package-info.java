/** Gives a model's filter the meaning that it has in a query, for queries and builds alike. */
@NullMarked
package io.kylinmr.query.filter;

import org.jspecify.annotations.NullMarked;
