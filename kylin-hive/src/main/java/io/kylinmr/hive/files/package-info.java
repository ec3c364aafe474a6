/** Which files a table or view is read from, found without reading any of their rows. */
@NullMarked
package io.kylinmr.hive.files;

import org.jspecify.annotations.NullMarked;
