package io.kylinmr.engine.spark;

import com.google.common.base.Splitter;
import io.kylinmr.engine.spark.driver.Submission;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;

/** What of this process's own code Spark gets. */
final class ServerJars {
  private ServerJars() {}

  /** The class path, the site's jars included, with what its manifests add to it. */
  static List<Path> classPath() throws IOException {
    List<Path> all = new ArrayList<>();
    for (String entry :
        Splitter.on(File.pathSeparator)
            .omitEmptyStrings()
            .split(System.getProperty("java.class.path"))) {
      Path path = Path.of(entry).toAbsolutePath();
      all.add(path);
      if (Files.isRegularFile(path)) {
        URI base = path.toRealPath().toUri();
        namedBy(path).forEach(name -> all.add(Path.of(base.resolve(name))));
      }
    }
    return all.stream().filter(Files::exists).distinct().toList();
  }

  private static List<String> namedBy(Path jar) throws IOException {
    try (JarFile file = new JarFile(jar.toFile(), false)) {
      Manifest manifest = file.getManifest();
      String names =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
      return names == null ? List.of() : Splitter.on(' ').omitEmptyStrings().splitToList(names);
    } catch (ZipException skippedByJavaToo) {
      return List.of();
    }
  }

  /** Writes the application's jar, which has the driver's package and nothing else. */
  static void writeDriver(Path jar) throws IOException {
    String folder = Submission.class.getPackageName().replace('.', '/');
    Path source =
        Path.of(
            URI.create(
                Submission.class.getProtectionDomain().getCodeSource().getLocation().toString()));
    try (FileSystem zip = Files.isDirectory(source) ? null : FileSystems.newFileSystem(source);
        Stream<Path> classes =
            Files.list(zip == null ? source.resolve(folder) : zip.getPath(folder));
        JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), new Manifest())) {
      for (Path file : classes.toList()) {
        out.putNextEntry(new ZipEntry(folder + "/" + file.getFileName()));
        Files.copy(file, out);
      }
    }
  }
}
