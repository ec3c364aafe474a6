/** The example in {@code examples/}, whose rows are the same on every machine. */
@NullMarked
package io.kylinmr.service.sample;

import org.jspecify.annotations.NullMarked;
