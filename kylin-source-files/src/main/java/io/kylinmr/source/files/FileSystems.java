package io.kylinmr.source.files;

import io.kylinmr.hadoop.site.SiteJars;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The file systems of many files. Where Hadoop's cache is off, it would make one for each file. */
public final class FileSystems {
  private final Configuration conf;
  private final Map<String, FileSystem> known = new HashMap<>();

  public FileSystems(Configuration conf) {
    this.conf = conf;
  }

  public synchronized FileSystem of(Path path) throws IOException {
    URI uri = path.toUri();
    String key = uri.getScheme() + "://" + uri.getAuthority();
    FileSystem found = known.get(key);
    if (found == null) {
      found = SiteJars.fileSystemOf(path, conf);
      known.put(key, found);
    }
    return found;
  }
}
