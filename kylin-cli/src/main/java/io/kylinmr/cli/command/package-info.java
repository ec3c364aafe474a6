/**
 * One class for each command, with the small ones grouped by subject. They hold no rules of their
 * own: the server decides.
 */
@NullMarked
package io.kylinmr.cli.command;

import org.jspecify.annotations.NullMarked;
