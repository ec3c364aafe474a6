/**
 * Kylin's REST API, and our additions to it. Every path needs a login, and no answer has a stack
 * trace.
 */
@NullMarked
package io.kylinmr.rest;

import org.jspecify.annotations.NullMarked;
