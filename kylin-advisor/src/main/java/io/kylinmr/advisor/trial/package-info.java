/** Tries a model on sampled rows, and guesses its joins' keys, before anything is built. */
@NullMarked
package io.kylinmr.advisor.trial;

import org.jspecify.annotations.NullMarked;
