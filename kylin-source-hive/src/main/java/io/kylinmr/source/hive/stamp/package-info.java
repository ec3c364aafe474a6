/** Hashes the files behind a segment, to tell later whether its source has changed. */
@NullMarked
package io.kylinmr.source.hive.stamp;

import org.jspecify.annotations.NullMarked;
