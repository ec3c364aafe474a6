/**
 * JSON messages as rows. A message is scanned once, to check it and to find the wanted fields, and
 * only those are converted. A value either fits its column exactly or makes a bad message.
 */
@NullMarked
package io.kylinmr.source.kafka.json;

import org.jspecify.annotations.NullMarked;
