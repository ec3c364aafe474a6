/** Reads a cube_desc, in Kylin's full form or the short one, and fills in what it leaves out. */
@NullMarked
package io.kylinmr.catalog.reader;

import org.jspecify.annotations.NullMarked;
