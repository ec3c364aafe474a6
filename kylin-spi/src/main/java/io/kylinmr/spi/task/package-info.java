/** How a plug-in gives data to the tasks of any engine, which may run in other processes. */
@NullMarked
package io.kylinmr.spi.task;

import org.jspecify.annotations.NullMarked;
