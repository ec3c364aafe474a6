/** What a build needs of the place where its cells are kept. */
@NullMarked
package io.kylinmr.spi.storage;

import org.jspecify.annotations.NullMarked;
