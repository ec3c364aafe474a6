package io.kylinmr.dist;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * Holds a server before each step, and again when the step's work is done but not yet recorded. So
 * a blow falls in the step that it is aimed at, however short that is.
 */
final class Turnstile {
  enum Event {
    BEGINS,
    ENDS,
    SKIPS
  }

  record Point(Event event, String step) {}

  private final Path agent;
  private final Path held;

  Turnstile(Path parent) throws IOException {
    Path folder = Files.createTempDirectory(parent, "turnstile");
    agent = folder.resolve("agent.jar");
    held = folder.resolve("locked/held");
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", TurnstileAgent.class.getName());
    String entry = TurnstileAgent.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(agent), manifest)) {
      jar.putNextEntry(new JarEntry(entry));
      Resources.copy(Resources.getResource(entry), jar);
    }
  }

  /** A shell whose server goes through this turnstile. */
  Shell fit(Shell shell) {
    String options = "%s -javaagent:%s=%s".formatted(Shell.QUICK_JVM, agent, held);
    List<String> program = new ArrayList<>(List.of("env", "KYLIN_JVM_SETTINGS=" + options));
    program.addAll(shell.program());
    return new Shell(shell.data(), program);
  }

  /** Until this, it holds nobody. */
  void lock() throws IOException {
    Files.createDirectory(held.getParent());
  }

  /** Where the server waits, if it does. */
  Optional<Point> held() throws IOException {
    try {
      String[] words = Files.readString(held).split(" ", 2);
      return Optional.of(new Point(Event.valueOf(words[0].toUpperCase(Locale.ROOT)), words[1]));
    } catch (NoSuchFileException atWork) {
      return Optional.empty();
    }
  }

  /** Waits until the server is held, for as long as that may still happen. */
  void await(Callable<Boolean> mayCome) throws Exception {
    while (held().isEmpty() && mayCome.call()) {
      Thread.sleep(300);
    }
  }

  void pass() throws IOException {
    Files.deleteIfExists(held);
  }

  /** Says whether the server waits at a step's start. */
  boolean passUnlessAtAStart() throws IOException {
    Optional<Event> event = held().map(Point::event);
    if (event.isPresent() && event.get() != Event.BEGINS) {
      pass();
    }
    return event.equals(Optional.of(Event.BEGINS));
  }

  /** Says whether the server waited at a step's start. */
  boolean passIfAtAStart() throws IOException {
    boolean atAStart = held().map(Point::event).equals(Optional.of(Event.BEGINS));
    if (atAStart) {
      pass();
    }
    return atAStart;
  }
}
