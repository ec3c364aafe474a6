/** Samples a model's joined rows, for estimates and advice. */
@NullMarked
package io.kylinmr.source.hive.sample;

import org.jspecify.annotations.NullMarked;
