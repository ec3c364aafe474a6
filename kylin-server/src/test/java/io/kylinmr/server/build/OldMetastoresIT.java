package io.kylinmr.server.build;

import org.junit.jupiter.api.Nested;

/** An installation on the real metastores of Hive 2.3 and 3.1. */
class OldMetastoresIT {
  @Nested
  class Hive2 extends OldMetastoreCases {
    Hive2() {
      super("2.3", "2.3");
    }
  }

  @Nested
  class Hive3 extends OldMetastoreCases {
    Hive3() {
      super("3.1", "3.x");
    }
  }
}
