package io.kylinmr.service.security;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * The users and their rights, in one document that is read at every call, so a change counts at
 * once. Names match in any letter case. ADMIN always exists, and is always a server admin.
 */
public final class Users {
  /** {@code decoyKey} is empty until this format is first written. */
  private record Stored(List<User> users, String decoyKey) {}

  private record Indexed(Stored stored, SortedMap<String, User> byKey, Decoys decoys) {
    Indexed(Stored stored) {
      this(
          stored,
          ImmutableSortedMap.copyOf(
              Maps.uniqueIndex(stored.users(), user -> User.keyOf(user.name()))),
          new Decoys(stored.decoyKey(), stored.users()));
    }
  }

  private static final Json<Stored> FORMAT =
      new Json<>("users", 2, Stored.class, List.of(Users::hashesToVerifiers));

  private static final String ADMIN_KEY = User.keyOf(Caller.NAME);

  /** The most that PostgreSQL's JDBC driver and node-postgres accept, unless they are told to. */
  private static final int ITERATIONS = 100_000;

  private static final int SHORTEST_PASSWORD = 8;
  private static final int LONGEST_PASSWORD = 1000;
  private static final Stored INITIAL =
      new Stored(List.of(new User(Caller.NAME, null, true, Map.of())), "");

  private final StoredDocument<Stored> document;
  private final int iterations;
  private volatile Indexed latest = new Indexed(INITIAL);

  public Users(MetadataStore store) {
    this(store, ITERATIONS);
  }

  /** {@code iterations} is the cost of the hashes made from now on. Each hash records its own. */
  public Users(MetadataStore store, int iterations) {
    this.document = new StoredDocument<>(store, "users", FORMAT);
    this.iterations = iterations;
  }

  /** Rewrites the document of an earlier release, whose hashes are enough to log in by SCRAM. */
  public void upgrade() throws IOException {
    if (document.get().filter(stored -> stored.decoyKey().isEmpty()).isPresent()) {
      update(users -> {});
    }
  }

  public List<Caller> list() throws IOException {
    return load().values().stream().map(User::asCaller).toList();
  }

  /** Sets ADMIN's password, of any length, unless there is one. Says whether it did. */
  public boolean setFirstPassword(String password) throws IOException {
    if (existing(load(), Caller.NAME).password() != null) {
      return false;
    }
    PasswordHash hash = PasswordHash.of(password, iterations);
    change(Caller.NAME, admin -> admin.password() == null ? admin.withPassword(hash) : admin);
    return hash.equals(existing(load(), Caller.NAME).password());
  }

  /**
   * For the owner alone: others' attempts go through {@link Authenticator}, which slows guessing.
   */
  public boolean isAdminPassword(String password) throws IOException {
    return passwordOf(Caller.NAME).matches(password);
  }

  public Caller add(String name, String password, boolean serverAdmin) throws IOException {
    if (!User.isName(name)) {
      throw new InvalidInputException(
          "'%s' cannot be a user's name. Use up to 128 of A-Z, a-z, 0-9 and _, or after the first also . @ and -."
              .formatted(name));
    }
    User user = new User(name, hashOfNew(password), serverAdmin, Map.of());
    update(
        users -> {
          User other = users.putIfAbsent(User.keyOf(name), user);
          if (other != null) {
            throw new ConflictException(
                "There is a user '%s' already. Choose another name, or set that user's password."
                    .formatted(other.name()));
          }
        });
    return user.asCaller();
  }

  public void remove(String name) throws IOException {
    checkIsNotAdmin(name);
    update(users -> users.remove(User.keyOf(existing(users, name).name())));
  }

  /** Also ends the user's sessions. */
  public Caller setPassword(String name, String password) throws IOException {
    PasswordHash hash = hashOfNew(password);
    return change(name, user -> user.withPassword(hash));
  }

  public Caller setServerAdmin(String name, boolean serverAdmin) throws IOException {
    if (!serverAdmin) {
      checkIsNotAdmin(name);
    }
    return change(name, user -> new User(user.name(), user.password(), serverAdmin, user.roles()));
  }

  /** Replaces any role that the user has in the project. */
  public Caller grant(String name, String project, Role role) throws IOException {
    return change(name, user -> user.withRole(project, role));
  }

  /**
   * Refuses if there is no such role, since a mistyped project would leave the real one in place.
   */
  public Caller revoke(String name, String project) throws IOException {
    return change(
        name,
        user -> {
          if (!user.roles().containsKey(project)) {
            throw new NotFoundException(
                "%s has no role in project '%s'.%s `user list` shows the roles."
                    .formatted(
                        user.name(),
                        project,
                        Suggestions.didYouMean(project, user.roles().keySet())));
          }
          return user.withRole(project, null);
        });
  }

  /** For a dropped project, whose roles must not pass to a later one of the same name. */
  public void revokeAll(String project) throws IOException {
    update(users -> users.replaceAll((key, user) -> user.withRole(project, null)));
  }

  /** Takes in the users of a backup. ADMIN keeps a password that was set here. */
  public void adopt(Users saved) throws IOException {
    Map<String, User> arriving = saved.load();
    update(
        users ->
            arriving.forEach(
                (key, user) ->
                    users.merge(
                        key, user, (here, other) -> here.password() == null ? other : here)));
  }

  /** Whether everyone but ADMIN is there too, with the same password and rights. */
  public boolean areAllAmong(Users others) throws IOException {
    return others
        .load()
        .entrySet()
        .containsAll(Maps.filterKeys(load(), key -> !key.equals(ADMIN_KEY)).entrySet());
  }

  Optional<User> find(String name) throws IOException {
    return Optional.ofNullable(load().get(User.keyOf(name)));
  }

  /** A decoy, if the name has none. */
  PasswordHash passwordOf(String name) throws IOException {
    Indexed users = indexed(document.get().orElse(INITIAL));
    PasswordHash decoy = users.decoys().of(User.keyOf(name), iterations);
    User user = users.byKey().get(User.keyOf(name));
    return user == null || user.password() == null ? decoy : user.password();
  }

  /** Replaces a converted hash, now that its password is known. Sessions go on. */
  void rehash(String name, PasswordHash old, String password) throws IOException {
    PasswordHash hash = PasswordHash.of(password, old.salt(), iterations);
    update(
        users ->
            users.computeIfPresent(
                User.keyOf(name),
                (key, user) -> old.equals(user.password()) ? user.withPassword(hash) : user));
  }

  /** Version 1 has PBKDF2's own output, from which SCRAM's keys follow. */
  private static void hashesToVerifiers(ObjectNode content) {
    content.put("decoy_key", "");
    for (JsonNode user : content.path("users")) {
      if (user.path("password") instanceof ObjectNode password) {
        byte[] salted = HexFormat.of().parseHex(password.remove("hash").asText());
        password
            .put("stored_key", PasswordHash.storedKeyOf(salted))
            .put("server_key", PasswordHash.serverKeyOf(salted))
            .put("converted", true);
      }
    }
  }

  private PasswordHash hashOfNew(String password) {
    if (password.length() < SHORTEST_PASSWORD || password.length() > LONGEST_PASSWORD) {
      throw new InvalidInputException(
          "A password needs from %s to %s characters."
              .formatted(SHORTEST_PASSWORD, LONGEST_PASSWORD));
    }
    return PasswordHash.of(password, iterations);
  }

  private static void checkIsNotAdmin(String name) {
    if (User.keyOf(name).equals(ADMIN_KEY)) {
      throw new ConflictException(
          "ADMIN always stays, as a server admin. To close the account, give it a password that nobody keeps.");
    }
  }

  private static User existing(Map<String, User> users, String name) {
    User user = users.get(User.keyOf(name));
    if (user == null) {
      List<String> names = users.values().stream().map(User::name).toList();
      throw new NotFoundException(
          "There is no user '%s'.%s `user list` shows them."
              .formatted(name, Suggestions.didYouMean(name, names)));
    }
    return user;
  }

  private Caller change(String name, UnaryOperator<User> change) throws IOException {
    return existing(
            update(users -> users.put(User.keyOf(name), change.apply(existing(users, name)))), name)
        .asCaller();
  }

  private Map<String, User> update(Consumer<Map<String, User>> change) throws IOException {
    return index(
        document.update(
            INITIAL,
            stored -> {
              Map<String, User> users = new TreeMap<>(index(stored));
              change.accept(users);
              String key = stored.decoyKey().isEmpty() ? Secrets.random() : stored.decoyKey();
              return new Stored(List.copyOf(users.values()), key);
            }));
  }

  private SortedMap<String, User> load() throws IOException {
    return index(document.get().orElse(INITIAL));
  }

  private SortedMap<String, User> index(Stored stored) {
    return indexed(stored).byKey();
  }

  private Indexed indexed(Stored stored) {
    Indexed known = latest;
    if (!known.stored().equals(stored)) {
      known = new Indexed(stored);
      latest = known;
    }
    return known;
  }
}
