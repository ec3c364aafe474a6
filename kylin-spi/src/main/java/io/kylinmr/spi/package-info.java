/** What the core needs of its plug-ins: sources, engines and storage. Nothing here names Hadoop. */
@NullMarked
package io.kylinmr.spi;

import org.jspecify.annotations.NullMarked;
