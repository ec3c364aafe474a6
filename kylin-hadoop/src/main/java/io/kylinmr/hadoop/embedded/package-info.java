/** Hadoop inside this process, on the local disk, with no native libraries. */
@NullMarked
package io.kylinmr.hadoop.embedded;

import org.jspecify.annotations.NullMarked;
