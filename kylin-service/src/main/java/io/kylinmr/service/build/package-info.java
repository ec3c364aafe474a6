/** Turns requests to build, refresh, merge and optimize segments into jobs. */
@NullMarked
package io.kylinmr.service.build;

import org.jspecify.annotations.NullMarked;
