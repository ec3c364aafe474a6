/**
 * The jobs of a build, which every engine on Hadoop shares. Each is described in Hadoop's terms, as
 * an input format, a mapper, a partitioner, a reducer and an output format, and an engine's {@code
 * Launcher} runs it.
 */
@NullMarked
package io.kylinmr.hadoop.jobs;

import org.jspecify.annotations.NullMarked;
