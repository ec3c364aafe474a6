/** What users can ask for, without HTTP. A refusal is a UserException, and changes nothing. */
@NullMarked
package io.kylinmr.service;

import org.jspecify.annotations.NullMarked;
