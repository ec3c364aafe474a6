/** The build engine that runs on Hadoop MapReduce. */
@NullMarked
package io.kylinmr.engine.mr;

import org.jspecify.annotations.NullMarked;
