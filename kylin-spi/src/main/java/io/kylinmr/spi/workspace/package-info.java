/** Where segments' files and builds' working files live. */
@NullMarked
package io.kylinmr.spi.workspace;

import org.jspecify.annotations.NullMarked;
