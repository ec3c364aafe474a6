package io.kylinmr.catalog;

import io.kylinmr.metadata.settings.OverridesReader;
import io.kylinmr.metadata.settings.Settings;

/** What the server lends to the reading of definitions. */
record ReaderContext(Settings settings, OverridesReader overrides, FilterCheck filterCheck) {}
