/** A real Kafka broker on loopback, for tests and benchmarks. */
@NullMarked
package io.kylinmr.trial.broker;

import org.jspecify.annotations.NullMarked;
