/** The size of a cube that has not been built. */
@NullMarked
package io.kylinmr.advisor.estimate;

import org.jspecify.annotations.NullMarked;
