/**
 * The applied definitions, kept as their users wrote them. All are in one document, so a change is
 * one swap, and they are always valid together.
 */
@NullMarked
package io.kylinmr.catalog;

import org.jspecify.annotations.NullMarked;
