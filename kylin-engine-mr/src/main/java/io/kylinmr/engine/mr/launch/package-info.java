/** How a MapReduce job gets run, whether in this process or on a cluster. */
@NullMarked
package io.kylinmr.engine.mr.launch;

import org.jspecify.annotations.NullMarked;
