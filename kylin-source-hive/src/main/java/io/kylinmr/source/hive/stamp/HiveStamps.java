package io.kylinmr.source.hive.stamp;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.SourceVersions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Stamps the source's files, and compares stamps with them. It caches listings, so make a new one
 * for each check.
 */
public final class HiveStamps implements SourceVersions {
  private static final int MOST_NAMED = 3;

  private final FileListing listing;

  public HiveStamps(Hive hive) {

    listing = new FileListing(hive);
  }

  /** Tells {@code log} of each table that it has to leave out. */
  public SourceStamp stamp(Model model, Extent extent, Consumer<String> log)
      throws IOException, InterruptedException {
    Map<String, SourceStamp.OfTable> tables = new HashMap<>();
    for (String alias : model.aliases()) {
      String unseen = "Changes to %s will go unnoticed: ".formatted(model.table(alias).name());
      try {
        Optional<FileDigest> files =
            listing.of(model, alias, Set.of(extent)).map(it -> it.get(extent));
        if (files.isPresent()) {
          tables.put(alias, stamp(files.get()));
        } else {
          log.accept(unseen + "its rows are not in files of its own.");
        }
      } catch (InterruptedIOException e) {
        throw e;
      } catch (UserException | IOException e) {
        // Whether it also stops the build is for Hive to say, which may need fewer of the files.
        log.accept(unseen + e.getMessage());
      }
    }
    return new SourceStamp(extent, tables);
  }

  @Override
  public Optional<String> versionOf(Model model, String alias)
      throws IOException, InterruptedException {
    return listing
        .of(model, alias, Set.of(Untimed.WHOLE))
        .map(digests -> digests.get(Untimed.WHOLE))
        .map(FileDigest::hashOfListing);
  }

  private SourceStamp.OfTable stamp(FileDigest files) throws IOException {
    return new SourceStamp.OfTable(
        files.hashOfListing(), files.hashOfContent(listing.conf()), files.partitions());
  }

  @Override
  public Map<SourceStamp, List<Change>> changes(
      Model model, String alias, Collection<SourceStamp> stamps)
      throws IOException, InterruptedException {
    Map<Extent, FileDigest> now =
        listing
            .of(model, alias, stamps.stream().map(SourceStamp::extent).collect(Collectors.toSet()))
            .orElse(Map.of());
    Map<SourceStamp, List<Change>> changes = new HashMap<>();
    for (SourceStamp stamp : stamps) {
      SourceStamp.OfTable then = stamp.tables().get(alias);
      FileDigest files = now.get(stamp.extent());
      if (then != null && files != null) {
        boolean same =
            files.hasListing(then.files())
                || (then.content() != null
                    && then.content().equals(files.hashOfContent(listing.conf())));
        changes.put(stamp, same ? List.of() : describe(model, alias, then, files));
      }
    }
    return changes;
  }

  private static List<Change> describe(
      Model model, String alias, SourceStamp.OfTable then, FileDigest now) {
    List<Change> changes = new ArrayList<>();
    changes.add(new Change(model.table(alias).name() + " has changed", false));
    // A lookup that swaps one partition for another has merely changed.
    if (FileListing.isLookup(model, alias)) {
      return changes;
    }
    then.partitions()
        .forEach(
            (table, had) -> {
              List<String> lost = new ArrayList<>(new TreeSet<>(had));
              lost.removeAll(now.partitionsOf(table));
              if (!lost.isEmpty()) {
                String sentence =
                    "%s has lost the %s %s%s, so a refresh needs --force"
                        .formatted(
                            table,
                            lost.size() == 1 ? "partition" : "partitions",
                            lost.stream().limit(MOST_NAMED).collect(joining(", ")),
                            lost.size() > MOST_NAMED
                                ? " and " + (lost.size() - MOST_NAMED) + " more"
                                : "");
                changes.add(new Change(sentence, true));
              }
            });
    return changes;
  }
}
