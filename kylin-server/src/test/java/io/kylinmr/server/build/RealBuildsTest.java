package io.kylinmr.server.build;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The cases that keep to tables and cubes of their own share one installation. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RealBuildsTest {
  private Path folder;
  private Installation site;

  @BeforeAll
  void open(@TempDir Path temporary) throws IOException {
    folder = temporary;
    site = new Installation(folder.resolve("data"));
  }

  @AfterAll
  void close() throws IOException {
    site.close();
  }

  @Nested
  class BadSources extends BadSourceCases {
    BadSources() {
      super(site, folder);
    }
  }

  @Nested
  class Contents extends CubeContentsCases {
    Contents() {
      super(site, folder);
    }
  }

  @Nested
  class ComputedColumns extends ComputedColumnsCases {
    ComputedColumns() {
      super(site, folder);
    }
  }

  @Nested
  class KeptRows extends KeptRowsCases {
    KeptRows() {
      super(site, folder);
    }
  }

  @Nested
  class MapperFilters extends MapperFilterCases {
    @Override
    Installation site() {
      return site;
    }
  }

  @Nested
  class Filters extends FilterCases {
    @Override
    Installation site() {
      return site;
    }
  }
}
