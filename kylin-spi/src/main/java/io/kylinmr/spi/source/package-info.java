/** What a build needs of the place where its rows come from. */
@NullMarked
package io.kylinmr.spi.source;

import org.jspecify.annotations.NullMarked;
