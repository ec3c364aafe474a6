package io.kylinmr.cli.command;

import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Terminal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever ended a command into a message, and gives the exit code. */
record Errors(Terminal terminal, Path serverLog) {
  private static final int MOST_EDITS = 2;

  int ofCall(ParameterException mistake) {
    CommandSpec command = mistake.getCommandLine().getCommandSpec();
    terminal.note(
        mistake instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()
            ? ofUnknown(unmatched.getUnmatched().get(0), command)
            : String.valueOf(mistake.getMessage()));
    terminal.note("See: %s --help".formatted(command.qualifiedName()));
    return CommandException.MISTAKE;
  }

  /** Throws a failure that no user could have caused, so that its trace shows. */
  int ofRun(Exception failure) throws Exception {
    Exception cause =
        failure instanceof UncheckedIOException unchecked && unchecked.getCause() != null
            ? unchecked.getCause()
            : failure;
    if (cause instanceof CommandException refusal) {
      terminal.note(String.valueOf(refusal.getMessage()));
      return refusal.exitCode();
    }
    if (cause instanceof Rest.NoAnswerException) {
      terminal.note(
          cause.getMessage()
              + " Any job of its goes on at the next start. Its log is "
              + serverLog);
      return CommandException.FAILURE;
    }
    if (cause instanceof IOException
        && String.valueOf(cause.getMessage()).matches("(?s).*(No space left|quota exceeded).*")) {
      terminal.note(
          "The disk is full, so a file could not be written. Free some space, and run the command again.");
      return CommandException.FAILURE;
    }
    if (cause instanceof FileSystemException file) {
      terminal.note("Cannot use %s: %s.".formatted(file.getFile(), reasonOf(file)));
      return CommandException.MISTAKE;
    }
    if (cause instanceof IOException) {
      terminal.note(cause.toString());
      return CommandException.FAILURE;
    }
    throw failure;
  }

  private static String ofUnknown(String word, CommandSpec command) {
    if (word.startsWith("-")) {
      String option = word.split("=", 2)[0];
      return "There is no option '%s'.%s"
          .formatted(option, didYouMean(option, command.optionsMap().keySet()));
    }
    if (command.subcommands().isEmpty()) {
      // Not repeated, since it may be a password.
      return "There are too many arguments. Put quotes around one that has spaces.";
    }
    return "There is no command '%s'.%s"
        .formatted(word, didYouMean(word, command.subcommands().keySet()));
  }

  /** Picocli's own suggestions go by shared pairs of letters, and offer "cancel" for "help". */
  private static String didYouMean(String word, Collection<String> names) {
    String typed = word.toLowerCase(Locale.ROOT);
    DamerauLevenshteinDistance distance = new DamerauLevenshteinDistance();
    ToIntFunction<String> edits = name -> distance.apply(typed, name.toLowerCase(Locale.ROOT));
    return names.stream()
        .filter(
            name ->
                name.startsWith(typed)
                    || edits.applyAsInt(name) <= Math.min(MOST_EDITS, name.length() / 3))
        .min(Comparator.comparingInt(edits))
        .map(" Did you mean '%s'?"::formatted)
        .orElse("");
  }

  private static String reasonOf(FileSystemException failure) {
    if (failure instanceof NoSuchFileException) {
      return "there is no such file or folder";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    return Objects.requireNonNullElse(failure.getReason(), "a folder is needed there");
  }
}
