/** The data of the example in {@code examples/}: the same rows on every machine. */
@NullMarked
package io.kylinmr.service.sample;

import org.jspecify.annotations.NullMarked;
