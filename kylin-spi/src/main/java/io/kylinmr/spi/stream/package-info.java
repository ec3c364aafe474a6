/** What every source of streams shares: its splits, and the reports of the tasks that read them. */
@NullMarked
package io.kylinmr.spi.stream;

import org.jspecify.annotations.NullMarked;
