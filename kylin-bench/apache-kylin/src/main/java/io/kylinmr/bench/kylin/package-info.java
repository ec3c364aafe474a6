/** Apache Kylin's own MapReduce jobs, run in one process from a text file to HFiles. */
@NullMarked
package io.kylinmr.bench.kylin;

import org.jspecify.annotations.NullMarked;
