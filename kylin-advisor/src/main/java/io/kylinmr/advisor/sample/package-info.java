/** A random sample of a flat table, and what it tells of the whole. */
@NullMarked
package io.kylinmr.advisor.sample;

import org.jspecify.annotations.NullMarked;
