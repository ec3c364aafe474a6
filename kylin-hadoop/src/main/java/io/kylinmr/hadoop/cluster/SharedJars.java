package io.kylinmr.hadoop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.hadoop.site.SiteJars;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The jars and archives that tasks need, kept on HDFS under names made from their content. Each is
 * uploaded once, and nodes keep it in their caches.
 */
final class SharedJars {
  private record Jar(URL local, String name) {
    /** Hadoop reads most punctuation in a job's paths as syntax. */
    static Jar of(URL local, String fileName) throws IOException {
      HashCode hash = Resources.asByteSource(local).hash(Hashing.murmur3_128());
      return new Jar(local, hash + "-" + fileName.replaceAll("[^\\w.-]", "_"));
    }
  }

  private final Configuration conf;
  private final Supplier<Path> folder;
  private final Map<java.nio.file.Path, Jar> others = new HashMap<>();
  private @Nullable List<Jar> ours;

  SharedJars(Configuration conf, Supplier<Path> folder) {
    this.conf = conf;
    this.folder = folder;
  }

  /** Those of task-jars.txt. */
  synchronized List<Path> uploadOurs() throws IOException {
    if (ours == null) {
      ours = find();
    }
    return upload(ours);
  }

  synchronized Path upload(java.nio.file.Path file) throws IOException {
    return upload(List.of(jarOf(file))).get(0);
  }

  /** A container links each file that it is given, so hundreds are better given as one. */
  synchronized Path uploadZipped(List<java.nio.file.Path> files) throws IOException {
    List<Jar> jars = new ArrayList<>();
    Hasher hash = Hashing.murmur3_128().newHasher();
    for (java.nio.file.Path file : files) {
      jars.add(jarOf(file));
      hash.putString(jarOf(file).name(), UTF_8);
    }
    Path path = new Path(folder.get(), hash.hash() + ".zip");
    FileSystem shared = path.getFileSystem(conf);
    if (!shared.exists(path)) {
      copy(out -> zip(jars, out), shared, path);
    }
    return path;
  }

  private static void zip(List<Jar> jars, OutputStream out) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(out, 1 << 16))) {
      zip.setLevel(Deflater.NO_COMPRESSION);
      for (int place = 0; place < jars.size(); place++) {
        Jar jar = jars.get(place);
        zip.putNextEntry(new ZipEntry(String.format(Locale.ROOT, "%04d-%s", place, jar.name())));
        Resources.copy(jar.local(), zip);
      }
    }
  }

  private Jar jarOf(java.nio.file.Path file) throws IOException {
    Jar jar = others.get(file);
    if (jar == null) {
      jar = Jar.of(file.toUri().toURL(), String.valueOf(file.getFileName()));
      others.put(file, jar);
    }
    return jar;
  }

  /** Uploads those that are missing, and says where all of them are. */
  private List<Path> upload(List<Jar> jars) throws IOException {
    Path parent = folder.get();
    FileSystem files = parent.getFileSystem(conf);
    files.mkdirs(parent);
    Set<Path> present = Set.of(FileUtil.stat2Paths(files.listStatus(parent)));
    List<Path> paths = new ArrayList<>();
    for (Jar jar : jars) {
      Path path = new Path(parent, jar.name());
      if (!present.contains(path)) {
        copy(out -> Resources.copy(jar.local(), out), files, path);
      }
      paths.add(path);
    }
    return paths;
  }

  /** Never replaces a file, because running jobs know it by its date. */
  private void copy(FileContent content, FileSystem files, Path path) throws IOException {
    Path draft = new Path(path.getParent(), "." + UUID.randomUUID());
    try {
      try (OutputStream out = files.create(draft, false)) {
        content.writeTo(out);
      }
      if (!files.rename(draft, path) && !files.exists(path)) {
        throw new IOException("Cannot move " + draft + " to " + path);
      }
    } finally {
      files.delete(draft, false);
    }
  }

  private static List<Jar> find() throws IOException {
    Pattern wanted =
        Pattern.compile(
            Resources.readLines(Resources.getResource(SharedJars.class, "task-jars.txt"), UTF_8)
                .stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .collect(joining("|", "(", ")-\\d.*\\.jar")));
    List<Jar> found = new ArrayList<>();
    for (URL manifest :
        Collections.list(SharedJars.class.getClassLoader().getResources(JarFile.MANIFEST_NAME))) {
      if (manifest.openConnection() instanceof JarURLConnection entry) {
        URL jar = entry.getJarFileURL();
        String name = jar.getPath().substring(jar.getPath().lastIndexOf('/') + 1);
        // A site's own Guava must not pass for ours.
        if (wanted.matcher(name).matches() && !SiteJars.includes(entry)) {
          found.add(Jar.of(jar, name));
        }
      }
    }
    return found;
  }
}
