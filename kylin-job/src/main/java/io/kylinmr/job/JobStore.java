package io.kylinmr.job;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Stores jobs, and the queue of requests that schedulers must check. A request is queued before
 * anything is done for it. It leaves the queue only after a final status, so a resume on one server
 * cannot race with its removal on another.
 */
final class JobStore {
  record Stored(Job job, long version) {}

  private record Queue(List<JobRequest> requests) {
    static final Queue EMPTY = new Queue(List.of());

    Queue {
      requests = List.copyOf(requests);
    }
  }

  private static final Json<Job> JOB =
      new Json<>("job", 3, Job.class, List.of(JobStore::addWarnings));
  private static final Json<Queue> QUEUE = new Json<>("job-queue", 2, Queue.class);
  private static final String FOLDER = "job";

  private static final Pattern ID = Pattern.compile("[a-z0-9-]{1,64}");

  private final MetadataStore store;
  private final StoredDocument<Queue> queue;
  private final AtomicLong deletions = new AtomicLong();

  JobStore(MetadataStore store) {
    this.store = store;
    this.queue = new StoredDocument<>(store, "scheduler/queue", QUEUE).confirmingFailedWrites();
  }

  Optional<Stored> find(String id) throws IOException {
    return ID.matcher(id).matches()
        ? document(id).getVersioned().map(found -> new Stored(found.value(), found.version()))
        : Optional.empty();
  }

  List<String> ids() throws IOException {
    return store.list(FOLDER);
  }

  boolean create(Job job) throws IOException {
    return document(job.id()).compareAndSet(MetadataStore.ABSENT, job);
  }

  /** Writes only if the job is still as it was seen, and says whether it did. */
  boolean replace(Stored seen, Job next) throws IOException {
    return document(next.id()).compareAndSet(seen.version(), next);
  }

  boolean delete(Stored seen) throws IOException {
    try {
      return store.delete(keyOf(seen.job().id()), seen.version());
    } finally {
      deletions.incrementAndGet();
    }
  }

  /** A number that changes when any server changes the queue, or this one deletes a job. */
  long changes() throws IOException {
    return deletions.get() + queue.getVersioned().map(StoredDocument.Versioned::version).orElse(0L);
  }

  /** In the order of arrival. A job that was taken over has a newer request than its entry. */
  List<JobRequest> queue() throws IOException {
    return queue.get().orElse(Queue.EMPTY).requests();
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
    queue.update(
        Queue.EMPTY,
        before -> {
          List<JobRequest> requests = new ArrayList<>(before.requests());
          return changes.test(requests) ? new Queue(requests) : before;
        });
  }

  private StoredDocument<Job> document(String id) {
    return new StoredDocument<>(store, keyOf(id), JOB).confirmingFailedWrites();
  }

  static String keyOf(String id) {
    return FOLDER + "/" + id;
  }

  private static void addWarnings(ObjectNode job) {
    job.path("steps").forEach(step -> ((ObjectNode) step).putArray("warnings"));
  }
}
