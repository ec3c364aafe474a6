package io.kylinmr.server.process;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Decides when the server ends. Commands share a lock on {@code clients.lock} while they run. Once
 * this has that lock to itself it keeps it, so a late command waits and then starts a new server.
 */
final class Lifetime implements Closeable {
  private static final long CHECK_MILLIS = 250;

  private final FileChannel clients;
  private final CountDownLatch end = new CountDownLatch(1);
  private boolean permanent;

  Lifetime(Path runFolder) throws IOException {
    clients = FileChannel.open(runFolder.resolve("clients.lock"), CREATE, WRITE);
  }

  /** Makes the server permanent: from now on only {@link #end} ends it. */
  synchronized void makePermanent() {
    permanent = true;
  }

  void end() {
    end.countDown();
  }

  /** Ends if no command needs the server and it is {@code idle}, and says whether it is ending. */
  synchronized boolean endIfUnused(BooleanSupplier idle) throws IOException {
    if (end.getCount() > 0 && !permanent) {
      FileLock alone = clients.tryLock();
      if (alone != null && idle.getAsBoolean()) {
        end();
      } else if (alone != null) {
        alone.release();
      }
    }
    return end.getCount() == 0;
  }

  void await(BooleanSupplier idle) throws IOException, InterruptedException {
    while (!end.await(CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
      endIfUnused(idle);
    }
  }

  @Override
  public void close() throws IOException {
    clients.close();
  }
}
