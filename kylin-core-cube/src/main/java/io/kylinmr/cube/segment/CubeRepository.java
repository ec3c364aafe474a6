package io.kylinmr.cube.segment;

import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Cubes' states in the metadata store. A cube without a document is simply unbuilt. */
public final class CubeRepository {
  private static final Json<Cube> FORMAT =
      new Json<>("cube", 3, Cube.class, List.of(Upgrades::cubeFrom2));
  private static final String FOLDER = "cube";

  private record Parsed(Optional<MetadataStore.Entry> entry, Cube cube) {}

  private final MetadataStore store;
  private final Map<String, Parsed> parsed = new ConcurrentHashMap<>();
  private final Set<Lease> leases = ConcurrentHashMap.newKeySet();

  public CubeRepository(MetadataStore store) {
    this.store = store;
  }

  public Cube get(String name) throws IOException {
    Optional<MetadataStore.Entry> entry = store.get(keyOf(name));
    // Every query asks, and a cube of many segments takes longer to parse than to query.
    Parsed known = parsed.get(name);
    if (known == null || !known.entry().equals(entry)) {
      known = new Parsed(entry, parse(name, entry));
      parsed.put(name, known);
    }
    return known.cube();
  }

  /**
   * {@code change} may run more than once, so it must check its own preconditions and touch
   * nothing.
   */
  public Cube update(String name, UnaryOperator<Cube> change) throws IOException {
    // A swap fails only because another succeeded, so this cannot spin without progress.
    while (true) {
      Optional<MetadataStore.Entry> entry = store.get(keyOf(name));
      Cube base = parse(name, entry);
      Cube next = change.apply(base);
      long version = entry.map(MetadataStore.Entry::version).orElse(MetadataStore.ABSENT);
      if (next.equals(base) || store.compareAndSet(keyOf(name), version, FORMAT.write(next))) {
        return next;
      }
    }
  }

  /** Every cube that has a state, dropped ones too. */
  public List<String> names() throws IOException {
    return store.list(FOLDER);
  }

  /** For whoever goes on to read the segments that it is told of. */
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

  private Cube parse(String name, Optional<MetadataStore.Entry> entry) throws IOException {
    return entry.isEmpty()
        ? Cube.unbuilt(name)
        : FORMAT.read(entry.get().content(), store.describe(keyOf(name)));
  }

  private static String keyOf(String name) {
    return FOLDER + "/" + name.toLowerCase(Locale.ROOT);
  }
}
