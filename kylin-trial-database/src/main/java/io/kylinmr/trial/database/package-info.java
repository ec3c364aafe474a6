/** Database servers on loopback, for tests and benchmarks. */
@NullMarked
package io.kylinmr.trial.database;

import org.jspecify.annotations.NullMarked;
