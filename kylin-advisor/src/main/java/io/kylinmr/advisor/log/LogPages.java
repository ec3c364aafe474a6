package io.kylinmr.advisor.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/**
 * The stored log. A project has an open page, and a ring of full ones that are overwritten in turn,
 * so a write stays small and the keys stay few. Several servers may append at once.
 */
final class LogPages {
  private static final String FOLDER = "query-log";
  private static final int PAGE_ENTRIES = 200;

  /** The room for long SQL, beyond the start that every entry keeps. */
  private static final int PAGE_EXCESS = 400_000;

  /**
   * Version 2 adds the outcome FAILED; version 3 the tables, the protocol and kept rows; and
   * version 4 the outcomes INVALID and STOPPED.
   */
  private static final Json<Page> FORMAT =
      new Json<>(
          "query-log",
          4,
          Page.class,
          List.of(
              page -> {}, page -> page.path("queries").forEach(LogPages::toVersion3), page -> {}));

  /** Pages are numbered from 0 for the life of the project; the oldest query comes first. */
  private record Page(long number, List<LoggedQuery> queries) {}

  private static final Page FIRST = new Page(0, List.of());

  private final MetadataStore store;
  private final int limit;
  private final int ring;

  LogPages(MetadataStore store, int limit) {
    this.store = store;
    this.limit = limit;
    ring = limit / PAGE_ENTRIES + 1;
  }

  private static void toVersion3(JsonNode query) {
    ((ObjectNode) query).put("protocol", "").putArray("tables");
    query
        .path("scans")
        .forEach(scan -> ((ObjectNode) scan).put("kept_rows", false).putArray("measures"));
  }

  void append(String project, List<LoggedQuery> queries) throws IOException {
    List<LoggedQuery> left = queries.subList(Math.max(0, queries.size() - limit), queries.size());
    while (!left.isEmpty()) {
      left = left.subList(appendToOpenPage(project, left), left.size());
    }
  }

  /** Returns how many of the queries fitted. */
  private int appendToOpenPage(String project, List<LoggedQuery> queries) throws IOException {
    AtomicInteger taken = new AtomicInteger();
    document(keyOf(project))
        .update(
            open -> {
              Page page = open.orElse(FIRST);
              if (page.queries().size() >= PAGE_ENTRIES) {
                seal(project, page);
                page = new Page(page.number() + 1, List.of());
              }
              taken.set(Math.min(queries.size(), PAGE_ENTRIES - page.queries().size()));
              return Optional.of(
                  new Page(
                      page.number(),
                      fitted(Iterables.concat(page.queries(), queries.subList(0, taken.get())))));
            });
    return taken.get();
  }

  /**
   * Shortens the oldest long queries of whoever takes the most room, until the page holds the rest.
   * So long queries push no entry out of the log, and cost their own user's text first.
   */
  private static List<LoggedQuery> fitted(Iterable<LoggedQuery> queries) {
    List<LoggedQuery> page = Lists.newArrayList(queries);
    Multiset<String> excess = HashMultiset.create();
    page.forEach(query -> excess.add(query.user(), query.excess()));
    while (excess.size() > PAGE_EXCESS) {
      String user = Collections.max(excess.elementSet(), Comparator.comparingInt(excess::count));
      int oldest =
          Iterables.indexOf(page, query -> query.user().equals(user) && query.excess() > 0);
      excess.remove(user, page.get(oldest).excess());
      page.set(oldest, page.get(oldest).shortened());
    }
    return page;
  }

  /** A full page gains no more entries, so it does not matter which server files it. */
  private void seal(String project, Page page) throws IOException {
    document(keyOf(project) + "." + page.number() % ring)
        .update(
            old ->
                Optional.of(page)
                    .filter(full -> old.isEmpty() || old.get().number() < full.number()));
  }

  /** The newest first. */
  List<LoggedQuery> read(String project) throws IOException {
    NavigableMap<Long, List<LoggedQuery>> pages = new TreeMap<>();
    for (String key : keysOf(project)) {
      Page page = document(key).get().orElse(FIRST);
      pages.merge(
          page.number(), page.queries(), (one, other) -> one.size() > other.size() ? one : other);
    }
    return pages.descendingMap().values().stream()
        .flatMap(page -> Lists.reverse(page).stream())
        .limit(limit)
        .sorted(Comparator.comparingLong(LoggedQuery::time).reversed())
        .toList();
  }

  /** Changes the entries of every project. */
  void rewrite(UnaryOperator<LoggedQuery> change) throws IOException {
    for (String name : store.list(FOLDER)) {
      document(FOLDER + "/" + name)
          .update(
              FIRST, page -> new Page(page.number(), page.queries().stream().map(change).toList()));
    }
  }

  void delete(String project) throws IOException {
    for (String key : keysOf(project)) {
      document(key).delete();
    }
  }

  /** The open page first, so that one which is filed meanwhile is not missed. */
  private List<String> keysOf(String project) throws IOException {
    String open = keyOf(project);
    return store.list(FOLDER).stream()
        .map(name -> FOLDER + "/" + name)
        .filter(key -> key.equals(open) || key.startsWith(open + "."))
        .toList();
  }

  private StoredDocument<Page> document(String key) {
    return new StoredDocument<>(store, key, FORMAT);
  }

  private static String keyOf(String project) {
    return FOLDER + "/" + project.toLowerCase(Locale.ROOT);
  }
}
