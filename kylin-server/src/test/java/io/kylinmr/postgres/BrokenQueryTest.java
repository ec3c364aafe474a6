package io.kylinmr.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.sql.Session;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.service.security.Authenticator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class BrokenQueryTest {
  @Test
  void aFailureThatCannotBeExplainedStillEndsTheRowsWithAnError(@TempDir Path data)
      throws Exception {
    Selects failing =
        new Selects() {
          @Override
          public Description describe(Session session, String sql, List<PgType> parameters) {
            throw new UnsupportedOperationException();
          }

          @Override
          public void run(Session session, String sql, List<Parameter> parameters, Sink sink)
              throws IOException {
            sink.columns(List.of(new PgColumn("n", PgType.INT4)));
            sink.row(List.of("1"));
            throw new Unprintable();
          }
        };
    try (PostgresFixture fixture = new PostgresFixture(data, Map.of());
        PostgresServer server =
            new PostgresServer(
                new Authenticator(fixture.users),
                fixture.kylin.catalog(),
                failing,
                fixture.kylin.settings(),
                fixture.kylin.folder().temporary(),
                Ticker.systemTicker());
        RawClient other =
            new RawClient(
                new Socket(
                    InetAddress.getLoopbackAddress(),
                    URI.create(server.listen(fixture.kylin.settings())).getPort()))) {
      other.logIn("ann", PostgresFixture.PASSWORD);
      assertThat(other.query("select n")).isEqualTo("T int4 | E XX000 | Z I");
    }
  }

  /** As a failure is when the heap is full. */
  @SuppressWarnings("OverrideThrowableToString")
  private static final class Unprintable extends UserException {
    private static final long serialVersionUID = 1L;

    Unprintable() {
      super(ErrorCode.INVALID, "", null);
    }

    @Override
    public String getMessage() {
      throw new OutOfMemoryError("Made by a test");
    }
  }
}
