/** Size estimates and design advice, from samples of the source and the query log. */
@NullMarked
package io.kylinmr.service.design;

import org.jspecify.annotations.NullMarked;
