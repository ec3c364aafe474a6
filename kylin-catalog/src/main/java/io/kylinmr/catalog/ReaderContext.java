package io.kylinmr.catalog;

import io.kylinmr.metadata.model.ExpressionCompiler;
import io.kylinmr.metadata.settings.OverridesReader;
import io.kylinmr.metadata.settings.Settings;

/** The server's settings and checks that reading a definition needs. */
record ReaderContext(Settings settings, OverridesReader overrides, FilterCheck filterCheck) {
  ExpressionCompiler compiler() {
    return filterCheck::compile;
  }
}
