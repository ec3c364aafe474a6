package io.kylinmr.engine.spark.driver;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads the server's libraries, its Hadoop too, out of sight of Spark's. The two sides share only
 * the JDK, this package and logging, so no version of Jackson, Guava or Hive has to suit both.
 */
final class IsolatedLoader extends URLClassLoader {
  private static final String TASKS = "io.kylinmr.engine.spark.task.HadoopTasks";
  private static final List<String> SHARED =
      List.of(
          IsolatedLoader.class.getPackageName() + ".",
          "org.slf4j.",
          "org.apache.log4j.",
          "org.apache.logging.");

  /** An executor loads and compiles our classes once, and Spark gives tasks no other way to. */
  private static @Nullable JobTasks tasks;

  static {
    registerAsParallelCapable();
  }

  private IsolatedLoader(URL[] classPath) {
    super("kylin", classPath, getPlatformClassLoader());
  }

  /** All jobs of an application have the same class path. */
  static synchronized JobTasks tasks(List<String> classPath) {
    if (tasks == null) {
      try {
        tasks =
            (JobTasks)
                new IsolatedLoader(urlsOf(classPath))
                    .loadClass(TASKS)
                    .getConstructor()
                    .newInstance();
      } catch (IOException | ReflectiveOperationException e) {
        throw new IllegalStateException("Cannot load the server's jars", e);
      }
    }
    return tasks;
  }

  private static URL[] urlsOf(List<String> classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath) {
      Path path = Path.of(entry).toAbsolutePath();
      try (Stream<Path> files =
          path.endsWith("*") ? Files.list(path.getParent()) : Stream.of(path)) {
        for (Path file : files.sorted().toList()) {
          urls.add(file.toUri().toURL());
        }
      }
    }
    return urls.toArray(URL[]::new);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return SHARED.stream().anyMatch(name::startsWith)
        ? IsolatedLoader.class.getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }
}
