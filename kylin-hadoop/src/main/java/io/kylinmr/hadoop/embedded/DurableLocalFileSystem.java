package io.kylinmr.hadoop.embedded;

import io.kylinmr.metadata.store.Disk;
import java.io.File;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.Syncable;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * A local file system that keeps the promises of HDFS, on which HBase relies when it drops a log: a
 * closed file, a new name and a rename all survive a power cut.
 */
public final class DurableLocalFileSystem extends PlainLocalFileSystem {
  public DurableLocalFileSystem() {
    super(new Raw());
  }

  private static final class Raw extends NioRawFileSystem {
    @Override
    protected OutputStream createOutputStreamWithMode(
        Path path, boolean append, FsPermission permission) throws IOException {
      OutputStream file = super.createOutputStreamWithMode(path, append, permission);
      syncFolderOf(path);
      return new SyncedOnClose(file);
    }

    @Override
    protected boolean mkOneDirWithMode(Path path, File folder, FsPermission permission)
        throws IOException {
      boolean made = super.mkOneDirWithMode(path, folder, permission);
      if (made) {
        syncFolderOf(path);
      }
      return made;
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      boolean moved = super.rename(from, to);
      if (moved) {
        syncFolderOf(to);
        syncFolderOf(from);
      }
      return moved;
    }

    private void syncFolderOf(Path path) throws IOException {
      // A channel closes, and fails, on a thread that has been interrupted.
      boolean interrupted = Thread.interrupted();
      try {
        Disk.sync(pathToFile(path.getParent()).toPath());
      } catch (NoSuchFileException deletedMeanwhile) {
        // Then there is no name left to keep.
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  private static final class SyncedOnClose extends FilterOutputStream implements Syncable {
    private boolean closed;

    SyncedOnClose(OutputStream file) {
      super(file);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void hflush() throws IOException {
      ((Syncable) out).hflush();
    }

    @Override
    public void hsync() throws IOException {
      ((Syncable) out).hsync();
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        try {
          hsync();
        } finally {
          out.close();
        }
      }
    }
  }
}
