package io.kylinmr.metadata.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StoredDocumentTest {
  private record Count(int value) {
    Count next() {
      return new Count(value + 1);
    }
  }

  private static final Json<Count> FORMAT = new Json<>("count", 1, Count.class);
  private static final Count ZERO = new Count(0);

  private final MemoryStore store = new MemoryStore(true);
  private final StoredDocument<Count> document = new StoredDocument<>(store, "count", FORMAT);

  @Test
  void aChangeThatLosesARaceRunsAgainOnTheWinnersValue() throws IOException {
    StoredDocument<Count> rival = new StoredDocument<>(store, "count", FORMAT);
    document.update(
        current -> {
          if (current.isEmpty()) {
            rival.update(ZERO, Count::next);
          }
          return Optional.of(current.orElse(ZERO).next());
        });
    assertThat(rival.get()).contains(new Count(2));
  }

  @Test
  void anUnchangedValueIsWrittenOnlyOnRequest() throws IOException {
    assertThat(document.update(ZERO, same -> same)).isEqualTo(ZERO);
    assertThat(document.get()).isEmpty();
    document.update(ZERO, Count::next);
    long version = document.getVersioned().orElseThrow().version();
    document.update(ZERO, same -> same);
    assertThat(document.getVersioned().orElseThrow().version()).isEqualTo(version);
    document.update(same -> same);
    assertThat(document.getVersioned().orElseThrow().version()).isGreaterThan(version);
  }

  @Test
  void damageIsNoticedAfterAGoodReadAndCanBeDeleted() throws IOException {
    document.update(ZERO, Count::next);
    store.compareAndSet("count", document.getVersioned().orElseThrow().version(), "{");
    assertThatThrownBy(document::get).hasMessageContaining("'count' is damaged");
    document.delete();
    assertThat(document.get()).isEmpty();
  }

  @Test
  void aWriteWhoseAnswerIsLostCountsOnlyWhereItIsConfirmed() throws IOException {
    MemoryStore losingAnswers =
        new MemoryStore(true) {
          @Override
          public synchronized boolean compareAndSet(String key, long version, String content)
              throws IOException {
            super.compareAndSet(key, version, content);
            throw new IOException("No answer");
          }
        };
    StoredDocument<Count> plain = new StoredDocument<>(losingAnswers, "count", FORMAT);
    assertThatThrownBy(() -> plain.update(ZERO, Count::next)).hasMessage("No answer");
    assertThat(plain.confirmingFailedWrites().update(ZERO, Count::next)).isEqualTo(new Count(2));
  }
}
