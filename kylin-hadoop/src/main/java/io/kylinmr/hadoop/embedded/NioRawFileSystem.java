package io.kylinmr.hadoop.embedded;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Without native libraries Hadoop forks {@code chmod} and {@code ls} for each file; this does not.
 */
class NioRawFileSystem extends RawLocalFileSystem {
  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    String bits =
        permission.getUserAction().SYMBOL
            + permission.getGroupAction().SYMBOL
            + permission.getOtherAction().SYMBOL;
    try {
      Files.setPosixFilePermissions(
          pathToFile(path).toPath(), PosixFilePermissions.fromString(bits));
    } catch (NoSuchFileException e) {
      throw notFound(path, e);
    }
  }

  /** The shuffle asks for its index files by their escaped paths, as in {@code My%20Data}. */
  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    boolean escaped = path.getName().endsWith(".out.index");
    return super.open(escaped ? new Path(URI.create(path.toUri().getPath())) : path, bufferSize);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    java.io.File file = pathToFile(path);
    PosixFileAttributes attributes;
    try {
      attributes = Files.readAttributes(file.toPath(), PosixFileAttributes.class);
    } catch (AccessDeniedException e) {
      throw e;
    } catch (FileSystemException e) {
      throw notFound(path, e);
    }
    Path qualified = new Path(file.getPath()).makeQualified(getUri(), getWorkingDirectory());
    return new FileStatus(
        attributes.size(),
        attributes.isDirectory(),
        1,
        getDefaultBlockSize(qualified),
        attributes.lastModifiedTime().toMillis(),
        attributes.lastAccessTime().toMillis(),
        FsPermission.valueOf("-" + PosixFilePermissions.toString(attributes.permissions())),
        attributes.owner().getName(),
        attributes.group().getName(),
        qualified);
  }

  private static FileNotFoundException notFound(Path path, IOException cause) {
    FileNotFoundException missing = new FileNotFoundException("File " + path + " does not exist");
    missing.initCause(cause);
    return missing;
  }
}
