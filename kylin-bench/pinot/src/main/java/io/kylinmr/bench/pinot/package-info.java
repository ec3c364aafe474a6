/** Apache Pinot's star-trees as a peer for the star's queries, with no cluster around them. */
@NullMarked
package io.kylinmr.bench.pinot;

import org.jspecify.annotations.NullMarked;
