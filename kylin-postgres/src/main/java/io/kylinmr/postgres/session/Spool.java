package io.kylinmr.postgres.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kylinmr.postgres.sql.Refusals;
import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.postgres.wire.MessageBuffer;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes an answer from the thread that makes it to the connection's, as DataRow messages in text.
 *
 * <p>The query waits a little for a client that is behind, so a quick client needs no disk, and one
 * that looks only at the first rows costs no more than those. After that the rows go to a file. A
 * slow client or an idle cursor thus holds no place in the queue, no query's memory and no lease,
 * and does not meet the query's deadline.
 */
final class Spool implements Selects.Sink, Closeable {
  /** Is called while the connection's thread waits or reads, and ends that by throwing. */
  interface Watch {
    void check(boolean waited) throws IOException;
  }

  record Notice(SqlState state, String message) {}

  /** Whole rows, in memory or else at a position of the file. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Chunk(byte @Nullable [] bytes, long position, int length) {}

  private static final int CHUNK_BYTES = 1 << 14;
  private static final int MEMORY_BYTES = 1 << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final long WATCH_MILLIS = 100;

  private final Shared shared;

  // The query's thread alone uses this.
  private final MessageBuffer rows = new MessageBuffer();

  // The connection's thread alone uses this.
  private ByteBuffer reading = ByteBuffer.allocate(0);

  private final Deque<Chunk> chunks = new ArrayDeque<>();
  private final List<Notice> notices = new ArrayList<>();
  private @Nullable List<PgColumn> columns;
  private @Nullable PgException failure;
  private @Nullable RandomAccessFile file;
  private @Nullable Thread maker;
  private long fileBytes;
  private long memoryBytes;
  private long patienceNanos = PATIENCE.toNanos();
  private boolean large;
  private boolean finished;
  private volatile boolean closed;

  Spool(Shared shared) {
    this.shared = shared;
  }

  @Override
  public synchronized void columns(List<PgColumn> all) {
    columns = all;
  }

  @Override
  public void row(List<@Nullable String> values) throws IOException {
    rows.begin('D').int16(values.size());
    for (String value : values) {
      rows.value(value == null ? null : value.getBytes(UTF_8));
    }
    rows.end();
    if (rows.size() >= CHUNK_BYTES) {
      add(rows.take());
    }
  }

  @Override
  public synchronized void notice(SqlState state, String message) {
    notices.add(new Notice(state, message));
  }

  @Override
  public boolean isAbandoned() {
    return closed;
  }

  /** Until {@link #finish}, closing interrupts this thread. */
  synchronized void begin() {
    maker = Thread.currentThread();
  }

  /** Ends the answer. Its reader meets a failure after the chunks that came before. */
  synchronized void finish(@Nullable PgException cause) {
    failure = cause;
    maker = null;
    finished = true;
    notifyAll();
  }

  /** Passes on the last rows. After a failure they are left out, since one may be only begun. */
  void flush() throws IOException {
    if (rows.size() > 0) {
      add(rows.take());
    }
  }

  private synchronized void add(byte[] bytes) throws IOException {
    while (!closed && memoryBytes >= MEMORY_BYTES && patienceNanos > 0) {
      large = true;
      notifyAll();
      long start = System.nanoTime();
      waitFor(patienceNanos);
      patienceNanos -= System.nanoTime() - start;
    }
    if (closed) {
      throw new IOException("The client wants no more rows");
    }
    if (memoryBytes < MEMORY_BYTES && shared.memory().tryTake(bytes.length)) {
      memoryBytes += bytes.length;
      chunks.add(new Chunk(bytes, 0, bytes.length));
    } else {
      large = true;
      spill(bytes);
    }
    if (large) {
      notifyAll();
    }
  }

  private void spill(byte[] bytes) {
    if (!shared.disk().tryTake(bytes.length)) {
      throw SqlState.INSUFFICIENT_RESOURCES.error(
          "Too many rows are waiting for their clients. Read or close the open cursors, or raise kylin.server.postgres-spool-mb.");
    }
    long position = fileBytes;
    fileBytes += bytes.length;
    try {
      if (file == null) {
        // Not a channel, which an interrupt would close. Without a name, no crash leaves it behind.
        Path path = Files.createTempFile(shared.folder(), "rows", "");
        file = new RandomAccessFile(path.toFile(), "rw");
        Files.delete(path);
      }
      file.seek(position);
      file.write(bytes);
    } catch (IOException e) {
      throw Refusals.of(e);
    }
    chunks.add(new Chunk(null, position, bytes.length));
  }

  /** Waits until the answer is whole or large. Throws a failure that came before any row. */
  List<PgColumn> awaitColumns(Watch watch) throws IOException {
    while (!isReady()) {
      watch.check(true);
    }
    synchronized (this) {
      if (columns == null) {
        throw requireNonNull(failure);
      }
      return columns;
    }
  }

  /** The next message; null after the last. */
  @Nullable ByteBuffer nextRow(Watch watch) throws IOException {
    if (!reading.hasRemaining()) {
      watch.check(false);
      while (!isReady()) {
        watch.check(true);
      }
      byte[] next = nextChunk();
      if (next == null) {
        return null;
      }
      reading = ByteBuffer.wrap(next);
    }
    int start = reading.position();
    int length = 1 + reading.getInt(start + 1);
    return reading.position(start + length).slice(start, length);
  }

  synchronized List<Notice> takeNotices() {
    List<Notice> taken = List.copyOf(notices);
    notices.clear();
    return taken;
  }

  private synchronized boolean isReady() throws IOException {
    if (!finished && !(large && !chunks.isEmpty())) {
      waitFor(TimeUnit.MILLISECONDS.toNanos(WATCH_MILLIS));
    }
    return finished || (large && !chunks.isEmpty());
  }

  private synchronized byte @Nullable [] nextChunk() {
    Chunk chunk = chunks.poll();
    if (chunk == null) {
      close();
      if (failure != null) {
        throw failure;
      }
      return null;
    } else if (chunk.bytes() != null) {
      memoryBytes -= chunk.length();
      shared.memory().giveBack(chunk.length());
      notifyAll();
      return chunk.bytes();
    }
    try {
      byte[] bytes = new byte[chunk.length()];
      requireNonNull(file).seek(chunk.position());
      file.readFully(bytes);
      return bytes;
    } catch (IOException e) {
      // Whatever is read later must not pass for the rest of the rows.
      close();
      failure = Refusals.of(e);
      throw failure;
    }
  }

  @SuppressWarnings("WaitNotInLoop")
  private void waitFor(long nanos) throws InterruptedIOException {
    try {
      TimeUnit.NANOSECONDS.timedWait(this, nanos);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  /** Also stops the query. */
  @Override
  public synchronized void close() {
    closed = true;
    if (maker != null) {
      maker.interrupt();
      maker = null;
    }
    chunks.clear();
    shared.memory().giveBack(memoryBytes);
    shared.disk().giveBack(fileBytes);
    memoryBytes = 0;
    fileBytes = 0;
    notifyAll();
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      // It has no name, and nobody wants its rows.
    }
  }
}
