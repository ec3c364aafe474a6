/** What an installation starts from: its data folder and its settings. */
@NullMarked
package io.kylinmr.service.home;

import org.jspecify.annotations.NullMarked;
