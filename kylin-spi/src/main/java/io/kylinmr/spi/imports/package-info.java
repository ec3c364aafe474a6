/** What the services need of the plug-in that loads users' files into source tables. */
@NullMarked
package io.kylinmr.spi.imports;

import org.jspecify.annotations.NullMarked;
