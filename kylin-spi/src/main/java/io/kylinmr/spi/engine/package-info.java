/** What a build needs of the engine that does its distributed work. */
@NullMarked
package io.kylinmr.spi.engine;

import org.jspecify.annotations.NullMarked;
