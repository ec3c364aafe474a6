/** Kafka's topics as a source of streams. */
@NullMarked
package io.kylinmr.source.kafka;

import org.jspecify.annotations.NullMarked;
