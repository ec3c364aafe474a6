package io.kylinmr.hadoop.site;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** The jars in the folder site-jars, which bin/common.sh puts last on the class path. */
public final class SiteJars {
  private static final String CLASS = "((?:[\\w$]+[./])+[\\w$]+)";

  /** Matched as text, since Hive and YARN often pass on only the text of a cause. */
  private static final Pattern NO_CLASS =
      Pattern.compile(
          "(?:ClassNotFoundException:?(?: Class)?|NoClassDefFoundError:|Cannot find class) '?"
              // A task that lacks these has a wrong class path, which no site jar mends.
              + "(?!io.kylinmr.|org.apache.hadoop.mapreduce.v2.|org.apache.hadoop.mapred.Yarn)"
              + CLASS);

  private static final Pattern NO_FILE_SYSTEM =
      Pattern.compile("No FileSystem for scheme:? \"?([\\w+.-]+)");

  private SiteJars() {}

  public static Path folder() {
    return Path.of(System.getProperty("kylin.siteJars", "conf/site-jars"));
  }

  /** Those that this process started with, in their order. */
  public static List<Path> list() {
    return Splitter.on(File.pathSeparator)
        .splitToStream(System.getProperty("java.class.path"))
        .map(Path::of)
        .filter(jar -> folder().equals(jar.getParent()))
        .toList();
  }

  /** Whether the entry is in one of them. */
  public static boolean includes(JarURLConnection entry) throws IOException {
    for (Path jar : list()) {
      if (isIn(entry, jar)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isIn(JarURLConnection entry, Path jar) throws IOException {
    return Files.isSameFile(Path.of(entry.getJarFile().getName()), jar);
  }

  /** Refuses what any user could change, and jars that Java would skip or take settings from. */
  public static void check() throws IOException {
    if (Files.exists(folder())) {
      checkIsGuarded(folder());
      if (!Files.isReadable(folder())) {
        throw new InvalidInputException(
            "Cannot list the site jars in %s. Let this user read it.".formatted(folder()));
      }
    }
    for (Path jar : list()) {
      Optional<String> settings;
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        settings =
            Stream.of("core", "hdfs", "yarn", "mapred", "hive", "metastore", "hbase")
                .map(service -> service + "-site.xml")
                .filter(name -> zip.getEntry(name) != null)
                .findFirst();
      } catch (IOException e) {
        throw new InvalidInputException(
            "The site jar %s is damaged or unreadable. Copy it again, and let this user read it."
                .formatted(jar),
            e);
      }
      checkIsGuarded(jar);
      if (settings.isPresent()) {
        throw new InvalidInputException(
            "The site jar %s holds a %s, which could point this server at another cluster. Take that file out of it."
                .formatted(jar, settings.get()));
      }
    }
  }

  private static void checkIsGuarded(Path path) throws IOException {
    if (Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_WRITE)) {
      throw new InvalidInputException(
          "Any user may write to %s, and so could run code as the server. Run chmod o-w on it."
              .formatted(path));
    }
  }

  /** A class of this jar that an earlier jar hides. It tries one of each package. */
  public static Optional<String> hiddenClassOf(Path jar) throws IOException {
    Set<String> packages = new HashSet<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (String name : zip.stream().map(ZipEntry::getName).toList()) {
        if (name.matches("(?!META-INF).+/[\\w$]+\\.class")
            && packages.add(name.substring(0, name.lastIndexOf('/')))) {
          URL found = SiteJars.class.getClassLoader().getResource(name);
          if (found != null
              && found.openConnection() instanceof JarURLConnection entry
              && !isIn(entry, jar)) {
            return Optional.of(name.replaceFirst("\\.class$", "").replace('/', '.'));
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Whether the class, or one that it extends, is on no jar of this process. */
  public static boolean lacks(String className) {
    try {
      Class.forName(className, false, SiteJars.class.getClassLoader());
      return false;
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      return true;
    }
  }

  /** The way out of a missing class, as a sentence without its full stop. */
  public static String howToAdd() {
    return "A server admin can put its jar into %s, and restart the server".formatted(folder());
  }

  /** A missing one is still an IOException, for callers that can do without the files. */
  public static FileSystem fileSystemOf(org.apache.hadoop.fs.Path path, Configuration conf)
      throws IOException {
    try {
      return path.getFileSystem(conf);
    } catch (IOException | RuntimeException | NoClassDefFoundError e) {
      Optional<String> why = explain(Throwables.getCausalChain(e).toString());
      if (why.isEmpty()) {
        throw e;
      }
      String message = "Cannot read %s. %s".formatted(path, why.get());
      throw new IOException(message, new InvalidInputException(message));
    }
  }

  /**
   * Throws a refusal in place of a failure that a missing class or file system has caused. A class
   * that this process has is missing elsewhere, as in the metastore, where no site jar goes.
   */
  public static void throwIfLacking(Throwable failure) {
    String causes = Throwables.getCausalChain(failure).toString();
    Matcher type = NO_CLASS.matcher(causes);
    Optional<String> message = explain(causes);
    if (message.isPresent() && (!type.find() || lacks(type.group(1).replace('/', '.')))) {
      throw new InvalidInputException(message.get(), failure);
    }
  }

  /** What to tell the user, if the text of a failure shows a missing class or file system. */
  public static Optional<String> explain(String failure) {
    Matcher type = NO_CLASS.matcher(failure);
    if (type.find()) {
      return Optional.of(
          "The class %s is missing. %s.".formatted(type.group(1).replace('/', '.'), howToAdd()));
    }
    Matcher scheme = NO_FILE_SYSTEM.matcher(failure);
    return scheme.find()
        ? Optional.of(
            "There is no file system for %s://. %s. The jar must register it, or else fs.%1$s.impl name its class."
                .formatted(scheme.group(1), howToAdd()))
        : Optional.empty();
  }
}
