package io.kylinmr.service.stream;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Which cubes' streams are on: one document, which all servers follow. */
public final class StreamSwitches {
  public static final String KEY = "streams";

  private static final Json<Stored> FORMAT = new Json<>("streams", 1, Stored.class);
  private static final Stored NONE = new Stored(Map.of());

  enum Phase {
    /** No answer has had a tail yet, so the segments may answer alone. */
    STARTING,
    LIVE,
    /** No server shows any further message, while a last build takes in those that were shown. */
    STOPPING
  }

  /**
   * A stream that is on.
   *
   * @param change differs after each start and stop
   * @param since the time of the cube's latest operation when it was started
   */
  record Switch(Phase phase, String change, long since) {
    static Switch startedOn(Cube cube) {
      List<Operation> past = cube.history().operations();
      long since = past.isEmpty() ? 0 : past.get(past.size() - 1).at();
      return new Switch(Phase.STARTING, UUID.randomUUID().toString(), since);
    }

    Switch in(Phase next) {
      return new Switch(next, UUID.randomUUID().toString(), since);
    }

    /** A purge or a drop turns the stream off, in the same swap. */
    boolean isEndedBy(Cube cube) {
      List<Operation> past = cube.history().operations();
      for (int i = past.size() - 1; i >= 0 && past.get(i).at() > since; i--) {
        if (past.get(i).kind() == Operation.Kind.PURGE
            || past.get(i).kind() == Operation.Kind.DROP) {
          return true;
        }
      }
      return false;
    }
  }

  private record Stored(Map<String, Switch> cubes) {}

  private final StoredDocument<Stored> document;

  StreamSwitches(MetadataStore store) {
    document = new StoredDocument<>(store, KEY, FORMAT);
  }

  Set<String> cubes() throws IOException {
    return document.get().orElse(NONE).cubes().keySet();
  }

  Optional<Switch> of(String cube) throws IOException {
    return Optional.ofNullable(document.get().orElse(NONE).cubes().get(cube));
  }

  /** Empty is off. {@code change} may run more than once, so it must touch nothing. */
  Optional<Switch> update(String cube, UnaryOperator<Optional<Switch>> change) throws IOException {
    Stored updated =
        document.update(
            NONE,
            stored -> {
              Map<String, Switch> all = new TreeMap<>(stored.cubes());
              change
                  .apply(Optional.ofNullable(all.remove(cube)))
                  .ifPresent(next -> all.put(cube, next));
              return new Stored(all);
            });
    return Optional.ofNullable(updated.cubes().get(cube));
  }

  /** Turns a stream off, unless it has been changed since it was seen. */
  void removeIfStill(String cube, Switch seen) throws IOException {
    update(cube, now -> now.filter(on -> !on.equals(seen)));
  }
}
