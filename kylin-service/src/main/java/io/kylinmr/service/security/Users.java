package io.kylinmr.service.security;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.ErrorCode;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import io.kylinmr.service.security.Accounts.Draft;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The users and their rights, in one document that is read at every call, so a change counts at
 * once. Names match in any letter case. ADMIN always exists, and is always a server admin.
 */
public final class Users {
  /** {@code callers} keeps what has been worked out, by the user's key or directory's account. */
  private record Indexed(
      Accounts stored, Map<String, User> byKey, Decoys decoys, Cache<Object, Caller> callers) {
    Indexed(Accounts stored) {
      this(
          stored,
          Maps.uniqueIndex(stored.users(), user -> User.keyOf(user.name())),
          new Decoys(stored.decoyKey(), stored.users()),
          CacheBuilder.newBuilder().maximumSize(CALLERS_KEPT).build());
    }
  }

  private static final Json<Accounts> FORMAT =
      new Json<>("users", 2, Accounts.class, List.of(Users::hashesToVerifiers));
  private static final String ADMIN_KEY = User.keyOf(Caller.NAME);

  /** The most that PostgreSQL's JDBC driver and node-postgres accept, unless they are told to. */
  private static final int ITERATIONS = 100_000;

  private static final int SHORTEST_PASSWORD = 8;
  static final int LONGEST_PASSWORD = 1000;
  private static final int CALLERS_KEPT = 20_000;

  private final StoredDocument<Accounts> document;
  private final int iterations;
  private volatile Indexed latest = new Indexed(Accounts.INITIAL);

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
      update(Draft::done);
    }
  }

  /** Each with their own roles, and not those of their groups. */
  public List<Caller> list() throws IOException {
    Accounts all = stored();
    return all.users().stream().map(all::listed).toList();
  }

  /** Sets ADMIN's password, of any length, unless there is one. Says whether it did. */
  public boolean setFirstPassword(String password) throws IOException {
    if (find(Caller.NAME).map(User::password).isPresent()) {
      return false;
    }
    PasswordHash hash = PasswordHash.of(password, iterations);
    change(Caller.NAME, admin -> admin.password() == null ? admin.withPassword(hash) : admin);
    return find(Caller.NAME).map(User::password).equals(Optional.of(hash));
  }

  /**
   * For the owner alone: others' attempts go through {@link Authenticator}, which slows guessing.
   */
  public boolean isAdminPassword(String password) throws IOException {
    return passwordOf(Caller.NAME).matches(password);
  }

  public Caller add(String name, String password, boolean serverAdmin) throws IOException {
    return add(
        User.named(name, false).withPassword(hashOfNew(password)).withServerAdmin(serverAdmin));
  }

  /** Lists a user of the directory, so that they can have roles and rules of their own. */
  public Caller addFromDirectory(String name, boolean serverAdmin) throws IOException {
    return add(User.named(name, true).withServerAdmin(serverAdmin));
  }

  private Caller add(User user) throws IOException {
    return update(
        draft -> {
          User other = draft.users.putIfAbsent(User.keyOf(user.name()), user);
          if (other != null) {
            throw new ConflictException(
                    "There is a user '%s' already. Choose another name, or set that user's password."
                        .formatted(other.name()))
                .coded(ErrorCode.NAME_TAKEN)
                .at("username");
          }
          return draft.done().listed(user);
        });
  }

  /** With their rules, and their places in groups. */
  public void remove(String name) throws IOException {
    checkIsNotAdmin(name);
    Holder holder = new Holder(false, name);
    update(
        draft -> {
          if (draft.user(name).directory()) {
            draft.checkHasNoRules(holder);
          }
          draft.rules.removeIf(rule -> rule.holder().is(holder));
          draft.groups.replaceAll((key, group) -> group.withMember(name, false));
          return requireNonNull(draft.users.remove(User.keyOf(name)));
        });
  }

  /** Also ends the user's sessions. */
  public Caller setPassword(String name, String password) throws IOException {
    PasswordHash hash = hashOfNew(password);
    return change(name, user -> user.withPassword(hash));
  }

  /**
   * Makes all these changes or none. One that is made already is no mistake.
   *
   * @param serverAdmin null leaves it as it is
   * @param roles by project; an empty one is revoked
   */
  public Caller setRights(
      String name, @Nullable Boolean serverAdmin, Map<String, Optional<Role>> roles)
      throws IOException {
    if (Boolean.FALSE.equals(serverAdmin)) {
      checkIsNotAdmin(name);
    }
    return change(
        name,
        user -> {
          User changed = serverAdmin == null ? user : user.withServerAdmin(serverAdmin);
          for (Map.Entry<String, Optional<Role>> role : roles.entrySet()) {
            changed = changed.withRole(role.getKey(), role.getValue().orElse(null));
          }
          return changed;
        });
  }

  /** Replaces any role that the user has in the project. */
  public Caller grant(String name, String project, Role role) throws IOException {
    return setRights(name, null, Map.of(project, Optional.of(role)));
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

  /** For a dropped project, whose roles and rules must not pass to a later one of the same name. */
  public void revokeAll(String project) throws IOException {
    update(
        draft -> {
          draft.users.replaceAll((key, user) -> user.withRole(project, null));
          draft.groups.replaceAll((key, group) -> group.withRole(project, null));
          return draft.rules.removeIf(rule -> rule.project().equalsIgnoreCase(project));
        });
  }

  /** Takes in a backup's users, groups and rules. ADMIN keeps a password that was set here. */
  public void adopt(Users saved) throws IOException {
    Accounts arriving = saved.stored();
    update(
        draft -> {
          for (User user : arriving.users()) {
            draft.users.merge(
                User.keyOf(user.name()),
                user,
                (here, other) -> here.password() == null ? other : here);
          }
          arriving.groups().forEach(group -> draft.groups.put(group.name(), group));
          draft.lastRule = Math.max(draft.lastRule, arriving.lastRule());
          draft.rules.removeAll(arriving.rules());
          return draft.rules.addAll(arriving.rules());
        });
  }

  /** Whether there is nobody but ADMIN, and no group that anyone has added. */
  public boolean areUntouched() throws IOException {
    Accounts here = stored();
    return here.users().size() == 1
        && here.groups().equals(Accounts.INITIAL.groups())
        && here.rules().isEmpty();
  }

  /** Whether everyone but ADMIN is there too, with the same password and rights. */
  public boolean areAllAmong(Users others) throws IOException {
    Accounts here = stored();
    Accounts there = others.stored();
    return here.users().stream()
            .allMatch(user -> user.name().equals(Caller.NAME) || there.users().contains(user))
        && there.groups().containsAll(here.groups())
        && there.rules().containsAll(here.rules());
  }

  Optional<User> find(String name) throws IOException {
    return Optional.ofNullable(load().byKey().get(User.keyOf(name)));
  }

  /** The rights of the user who has this password now. */
  Optional<Caller> holderOf(String name, PasswordHash password) throws IOException {
    Indexed all = load();
    String key = User.keyOf(name);
    return Optional.ofNullable(all.byKey().get(key))
        .filter(user -> user.password() != null && user.password().isOfSamePasswordAs(password))
        .map(
            user ->
                all.callers()
                    .asMap()
                    .computeIfAbsent(key, first -> all.stored().callerOf(user, Set.of(), false)));
  }

  /** Empty if a local user has the account's name, whose rights must not pass to it. */
  Optional<Caller> holderOf(Directory.Account account) throws IOException {
    Indexed all = load();
    User listed = all.byKey().get(account.name());
    return Optional.of(listed == null ? User.named(account.name(), true) : listed)
        .filter(User::directory)
        .map(
            user ->
                all.callers()
                    .asMap()
                    .computeIfAbsent(
                        account,
                        first -> all.stored().callerOf(user, account.groups(), account.admin())));
  }

  /** A decoy, if the name has none. */
  PasswordHash passwordOf(String name) throws IOException {
    Indexed users = load();
    PasswordHash decoy = users.decoys().of(User.keyOf(name), iterations);
    User user = users.byKey().get(User.keyOf(name));
    return user == null || user.password() == null ? decoy : user.password();
  }

  /** Replaces a converted hash, now that its password is known. Sessions go on. */
  void rehash(String name, PasswordHash old, String password) throws IOException {
    PasswordHash hash = PasswordHash.of(password, old.salt(), iterations);
    update(
        draft -> {
          draft.users.computeIfPresent(
              User.keyOf(name),
              (key, user) -> old.equals(user.password()) ? user.withPassword(hash) : user);
          return hash;
        });
  }

  Accounts stored() throws IOException {
    return document.get().orElse(Accounts.INITIAL);
  }

  /** Saves what {@code change} does to the draft, and returns its result. It may run again. */
  <T> T update(Function<Draft, T> change) throws IOException {
    AtomicReference<T> result = new AtomicReference<>();
    document.update(
        Accounts.INITIAL,
        stored -> {
          Draft draft = new Draft(stored);
          result.set(change.apply(draft));
          return draft.done();
        });
    return requireNonNull(result.get());
  }

  /** Version 1 has PBKDF2's own output, from which SCRAM's keys follow. */
  private static void hashesToVerifiers(ObjectNode content) {
    content.put("decoy_key", "").putArray("rules");
    ObjectNode everyone = content.putArray("groups").addObject().put("name", "ALL_USERS");
    everyone.putArray("members");
    everyone.putObject("roles");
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
                  .formatted(SHORTEST_PASSWORD, LONGEST_PASSWORD))
          .at("password");
    }
    return PasswordHash.of(password, iterations);
  }

  private static void checkIsNotAdmin(String name) {
    if (User.keyOf(name).equals(ADMIN_KEY)) {
      throw new ConflictException(
          "ADMIN always stays, as a server admin. To close the account, give it a password that nobody keeps.");
    }
  }

  private Caller change(String name, UnaryOperator<User> change) throws IOException {
    return update(
        draft -> {
          User changed = change.apply(draft.user(name));
          draft.users.put(User.keyOf(name), changed);
          return draft.done().listed(changed);
        });
  }

  private Indexed load() throws IOException {
    Accounts stored = stored();
    Indexed known = latest;
    if (!known.stored().equals(stored)) {
      known = new Indexed(stored);
      latest = known;
    }
    return known;
  }
}
