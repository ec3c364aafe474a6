/** The job that builds a segment: its list of steps, and what each does. */
@NullMarked
package io.kylinmr.build;

import org.jspecify.annotations.NullMarked;
