package io.kylinmr.job;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Jobs in the metadata store, and the queue: the requests that schedulers must look at. A request
 * is queued before anything is done for it. It leaves only after a final status, so a resume on one
 * server cannot race with its removal on another.
 */
final class JobStore {
  record Stored(Job job, long version) {}

  private record Queue(List<JobRequest> requests) {}

  private static final Json<Job> JOB =
      new Json<>("job", 3, Job.class, List.of(JobStore::addWarnings));
  private static final Json<Queue> QUEUE = new Json<>("job-queue", 2, Queue.class);
  private static final String FOLDER = "job";
  private static final String QUEUE_KEY = "scheduler/queue";
  private static final Pattern ID = Pattern.compile("[a-z0-9-]{1,64}");

  private final MetadataStore store;

  JobStore(MetadataStore store) {
    this.store = store;
  }

  Optional<Stored> find(String id) throws IOException {
    Optional<MetadataStore.Entry> entry =
        ID.matcher(id).matches() ? store.get(keyOf(id)) : Optional.empty();
    return entry.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Stored(
                JOB.read(entry.get().content(), store.describe(keyOf(id))), entry.get().version()));
  }

  List<String> ids() throws IOException {
    return store.list(FOLDER);
  }

  boolean create(Job job) throws IOException {
    return swap(keyOf(job.id()), MetadataStore.ABSENT, JOB.write(job));
  }

  /** Writes only if the job is still as it was seen, and says whether it did. */
  boolean replace(Stored seen, Job next) throws IOException {
    return swap(keyOf(next.id()), seen.version(), JOB.write(next));
  }

  boolean delete(Stored seen) throws IOException {
    return store.delete(keyOf(seen.job().id()), seen.version());
  }

  /** In the order of arrival. A job that was taken over has a newer request than its entry. */
  List<JobRequest> queue() throws IOException {
    return requestsIn(store.get(QUEUE_KEY));
  }

  Optional<JobRequest> queued(String id) throws IOException {
    return queue().stream().filter(request -> request.id().equals(id)).findFirst();
  }

  void enqueue(JobRequest request) throws IOException {
    changeQueue(
        requests ->
            requests.stream().noneMatch(other -> other.id().equals(request.id()))
                && requests.add(request));
  }

  void dequeue(String id) throws IOException {
    changeQueue(requests -> requests.removeIf(request -> request.id().equals(id)));
  }

  private void changeQueue(Predicate<List<JobRequest>> changes) throws IOException {
    // A swap fails only because another succeeded, so this cannot spin without progress.
    while (true) {
      Optional<MetadataStore.Entry> entry = store.get(QUEUE_KEY);
      List<JobRequest> requests = new ArrayList<>(requestsIn(entry));
      long version = entry.map(MetadataStore.Entry::version).orElse(MetadataStore.ABSENT);
      if (!changes.test(requests) || swap(QUEUE_KEY, version, QUEUE.write(new Queue(requests)))) {
        return;
      }
    }
  }

  private List<JobRequest> requestsIn(Optional<MetadataStore.Entry> entry) throws IOException {
    return entry.isEmpty()
        ? List.of()
        : QUEUE.read(entry.get().content(), store.describe(QUEUE_KEY)).requests();
  }

  /** A write that throws may have happened, and its writer must then act on it. */
  private boolean swap(String key, long version, String content) throws IOException {
    try {
      return store.compareAndSet(key, version, content);
    } catch (IOException e) {
      if (store
          .get(key)
          .filter(now -> now.version() != version && now.content().equals(content))
          .isPresent()) {
        return true;
      }
      throw e;
    }
  }

  static String keyOf(String id) {
    return FOLDER + "/" + id;
  }

  private static void addWarnings(ObjectNode job) {
    job.path("steps").forEach(step -> ((ObjectNode) step).putArray("warnings"));
  }
}
