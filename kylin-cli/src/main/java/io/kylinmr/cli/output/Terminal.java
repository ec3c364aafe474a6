package io.kylinmr.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.io.Writer;

/** Standard output for results, and standard error for everything else. */
public final class Terminal {
  private static final String ERASE_LINE = "\r\u001b[K";

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean interactive;
  private boolean statusShown;

  /** {@code interactive} says whether a person is watching {@code err}. */
  public Terminal(PrintWriter out, PrintWriter err, boolean interactive) {
    this.out = out;
    this.err = err;
    this.interactive = interactive;
  }

  /** Spells out every control character but the line feed, so that text cannot steer a terminal. */
  static String harmless(String text) {
    StringBuilder safe = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\n' || !Character.isISOControl(c)) {
        safe.append(c);
      } else {
        safe.append(c == '\t' ? "\\t" : "\\x%02x".formatted((int) c));
      }
    }
    return safe.toString();
  }

  public void result(String text) {
    clearStatus();
    out.println(harmless(text));
    out.flush();
  }

  /** Prints {@code json} as it is, or {@code rows}, which show the same. */
  public void data(Format format, JsonNode json, Rows rows) {
    clearStatus();
    switch (format) {
      case JSON -> out.println(json.toPrettyString());
      case CSV -> rows.printCsv(out);
      case TABLE -> rows.printTable(out);
    }
    out.flush();
  }

  public synchronized void note(String text) {
    clearStatus();
    err.println(harmless(text));
    err.flush();
  }

  /** A note for a person only, so that cron has nothing to mail. */
  public void aside(String text) {
    if (interactive) {
      note(text);
    }
  }

  /** This terminal if a person is watching it, and otherwise one that prints nothing. */
  public Terminal ifWatched() {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    return interactive ? this : new Terminal(nowhere, nowhere, false);
  }

  /** A sentence about a result. It is part of a table's output, and stays out of CSV and JSON. */
  public void remark(Format format, String text) {
    if (format == Format.TABLE) {
      result(text);
    } else {
      note(text);
    }
  }

  /** Whether a result could not be written, as on a full disk. */
  public boolean hasLostResults() {
    return out.checkError();
  }

  /** A line that the next output overwrites. Only a person sees it. */
  public synchronized void status(String line) {
    if (interactive) {
      // Wrapping is off meanwhile, because only the cursor's own line can be erased.
      err.print(ERASE_LINE + "\u001b[?7l" + harmless(line) + "\u001b[?7h");
      err.flush();
      statusShown = true;
    }
  }

  public synchronized void clearStatus() {
    if (statusShown) {
      err.print(ERASE_LINE);
      err.flush();
      statusShown = false;
    }
  }
}
