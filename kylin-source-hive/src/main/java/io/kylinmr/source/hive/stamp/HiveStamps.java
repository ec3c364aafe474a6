package io.kylinmr.source.hive.stamp;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceVersions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * Stamps the source's files, and compares stamps with them. It caches listings, so make a new one
 * for each check.
 */
public final class HiveStamps implements SourceVersions {
  private static final int MOST_NAMED = 3;

  private final Hive hive;
  private final FileListing listing;
  private final ZoneDependence zoned;
  private @Nullable ZoneId zone;

  public HiveStamps(Hive hive) {

    this.hive = hive;
    listing = new FileListing(hive);
    zoned = new ZoneDependence(listing);
  }

  /** Tells {@code log} of each table that it has to leave out. */
  public SourceStamp stamp(Model model, Extent extent, Consumer<String> log)
      throws IOException, InterruptedException {
    Map<String, SourceStamp.OfTable> tables = new HashMap<>();
    for (String alias : aliasesInHive(model)) {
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
    return new SourceStamp(extent, tables, false, zone().getId());
  }

  private static List<String> aliasesInHive(Model model) {
    return model.aliases().stream().filter(alias -> model.table(alias).isInHive()).toList();
  }

  private ZoneId zone() throws IOException, InterruptedException {
    if (zone == null) {
      zone = hive.timeZone();
    }
    return zone;
  }

  @Override
  public Optional<String> zoneChange(Collection<SourceStamp> stamps, Definition cube)
      throws IOException, InterruptedException {
    for (SourceStamp stamp : stamps) {
      String then = Objects.requireNonNullElse(stamp.timeZone(), "UTC");
      Optional<String> cause =
          ZoneId.of(then).getRules().equals(zone().getRules())
              ? Optional.empty()
              : dependenceOnZone(cube.get(), stamp);
      if (cause.isPresent()) {
        return Optional.of(
            "%s has changed from %s to %s, and %s"
                .formatted(HiveSettings.TIME_ZONE.key(), then, zone(), cause.get()));
      }
    }
    return Optional.empty();
  }

  private Optional<String> dependenceOnZone(CubeDefinition cube, SourceStamp stamp)
      throws IOException, InterruptedException {
    Model model = cube.model();
    Optional<String> cause = ZoneDependence.inSql(model.filter()).map("the filter uses "::concat);
    // Earlier releases set only a session's zone, so a HiveServer2 read files in its own then too.
    boolean withFiles = stamp.timeZone() != null || !hive.usesHiveServer();
    for (String alias : aliasesInHive(model)) {
      if (cause.isPresent()) {
        break;
      }
      Set<String> read =
          FlatTable.columnsRead(model, cube.flatColumns()).stream()
              .filter(column -> column.alias().equals(alias))
              .map(ColumnRef::name)
              .collect(Collectors.toSet());
      try {
        cause = zoned.in(model, alias, stamp.extent(), read, withFiles);
      } catch (NotFoundException | AccessControlException e) {
        // That may never pass, and must not stop the very builds that would mend it.
        cause = Optional.of("%s can no longer be checked".formatted(model.table(alias).name()));
      }
    }
    return cause;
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
                    "%s has lost the %s %s%s, so a refresh needs `--force`"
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
