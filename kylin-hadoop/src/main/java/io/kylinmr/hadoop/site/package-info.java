/**
 * The classes that a site adds, and those that its configuration names but does not bring. A
 * missing class fails only the work that needs it, and then by its name.
 */
@NullMarked
package io.kylinmr.hadoop.site;

import org.jspecify.annotations.NullMarked;
