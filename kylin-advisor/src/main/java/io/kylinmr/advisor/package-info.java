/**
 * Size estimates, design advice and the query log that it goes by. Nothing here changes a
 * definition.
 */
@NullMarked
package io.kylinmr.advisor;

import org.jspecify.annotations.NullMarked;
