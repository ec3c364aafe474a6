/**
 * From SQL text to Calcite's syntax tree. Calcite's lexer and parser do the work. Between them,
 * passes over the tokens respell what that parser lacks, and every token keeps its place in the
 * user's text.
 */
@NullMarked
package io.kylinmr.query.syntax;

import org.jspecify.annotations.NullMarked;
