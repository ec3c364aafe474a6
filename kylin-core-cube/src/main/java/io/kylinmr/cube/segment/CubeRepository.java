package io.kylinmr.cube.segment;

import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Cubes' states in the metadata store. A cube without a document is simply unbuilt. */
public final class CubeRepository {
  private static final Json<Cube> FORMAT =
      new Json<>(
          "cube",
          5,
          Cube.class,
          List.of(Upgrades::cubeFrom2, Upgrades::cubeFrom3, Upgrades::cubeFrom4));
  private static final Json<ShownMessages> SHOWN = new Json<>("shown", 1, ShownMessages.class);
  private static final String FOLDER = "cube";

  private final MetadataStore store;
  private final Map<String, StoredDocument<Cube>> documents = new ConcurrentHashMap<>();
  private final Set<Lease> leases = ConcurrentHashMap.newKeySet();

  public CubeRepository(MetadataStore store) {
    this.store = store;
  }

  public Cube get(String name) throws IOException {
    return document(name).get().orElseGet(() -> Cube.unbuilt(name));
  }

  /** Empty if it cannot be read, for callers that one damaged cube must not fail. */
  public Optional<Cube> ifReadable(String name) throws InterruptedIOException {
    try {
      return Optional.of(get(name));
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      LoggerFactory.getLogger(CubeRepository.class)
          .warn("Cannot read cube {}: {}", name, e.toString());
      return Optional.empty();
    }
  }

  /**
   * {@code change} may run more than once, so it must check its own preconditions and touch
   * nothing.
   */
  public Cube update(String name, UnaryOperator<Cube> change) throws IOException {
    return document(name).update(Cube.unbuilt(name), change);
  }

  /**
   * What answers have had of the cube's live tail. Apart from its state, as it changes so often.
   */
  public StoredDocument<ShownMessages> shown(String name) {
    return new StoredDocument<>(store, "shown/" + name.toLowerCase(Locale.ROOT), SHOWN);
  }

  /** Every cube that has a state, dropped ones too. */
  public List<String> names() throws IOException {
    return store.list(FOLDER);
  }

  /** A lease keeps cleanup from deleting the segments that are read through it. */
  public Lease lease() {
    Lease lease = new Lease(this);
    leases.add(lease);
    return lease;
  }

  void end(Lease lease) {
    leases.remove(lease);
  }

  /** The ids that readers in this process hold now. */
  public Set<String> leasedIds() {
    return leases.stream().flatMap(lease -> lease.ids().stream()).collect(Collectors.toSet());
  }

  /** Kept, because each remembers the cube that it parsed last. */
  private StoredDocument<Cube> document(String name) {
    return documents.computeIfAbsent(
        FOLDER + "/" + name.toLowerCase(Locale.ROOT),
        key -> new StoredDocument<>(store, key, FORMAT));
  }
}
