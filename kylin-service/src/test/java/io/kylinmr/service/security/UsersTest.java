package io.kylinmr.service.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsersTest {
  @TempDir Path root;
  private MetadataStore store;
  private Users users;

  @BeforeEach
  void open() {
    store = new FileMetadataStore(root);
    users = new Users(store, 1);
  }

  @Test
  void theFirstFormatOpensAndLosesItsHashes(@TempDir Path otherRoot) throws IOException {
    // The hash is the first 32 bytes of RFC 7914's test vector for PBKDF2-HMAC-SHA-256.
    String stored =
        """
        {"format":"users","format_version":1,"content":{"users":[\
        {"name":"ADMIN","password":{"iterations":1,"salt":"salt",\
        "hash":"55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc"},\
        "server_admin":true,"roles":{}},\
        {"name":"Ann","password":{"iterations":1,"salt":"s","hash":"00"},\
        "server_admin":false,"roles":{"a":"QUERY","b":"OPERATE","c":"ADMIN"}}]}}""";
    store.compareAndSet("users", MetadataStore.ABSENT, stored);

    assertThat(users.setFirstPassword("other")).isFalse();
    assertThat(users.isAdminPassword("passwd")).isTrue();
    assertThat(users.isAdminPassword("other")).isFalse();
    assertThat(users.list().get(1))
        .isEqualTo(
            new Caller(
                "Ann",
                Caller.Rank.USER,
                Map.of("a", Role.QUERY, "b", Role.OPERATE, "c", Role.ADMIN),
                List.of("ALL_USERS"),
                Map.of(),
                false));

    Users restored = new Users(new FileMetadataStore(otherRoot), 1);
    restored.adopt(users);
    users.upgrade();

    for (Path folder : List.of(root, otherRoot)) {
      assertThat(Files.readString(folder.resolve("users.txt")))
          .contains("\"format_version\":2")
          .doesNotContain("55ac046e56e3089f");
      assertThat(new Users(new FileMetadataStore(folder)).isAdminPassword("passwd")).isTrue();
    }
  }

  @Test
  void noTwoInstallationsShareAPasswordOrKey(@TempDir Path otherRoot) throws IOException {
    Users other = new Users(new FileMetadataStore(otherRoot));
    for (String wellKnown : List.of("KYLIN", "ADMIN", "")) {
      assertThat(users.isAdminPassword(wellKnown)).isFalse();
    }
    assertThat(new Authenticator(other).byToken(new Authenticator(users).token())).isEmpty();

    users.setFirstPassword("the same password");
    other.setFirstPassword("the same password");
    PasswordHash hash = other.passwordOf("ADMIN");
    assertThat(hash.salt()).isNotEqualTo(users.passwordOf("ADMIN").salt());
    assertThat(hash.iterations()).isEqualTo(100_000);
    assertThat(Files.readString(otherRoot.resolve("users.txt")))
        .doesNotContain("the same password");
  }

  @Test
  void aPasswordMatchesHoweverItsAccentsAreComposed() throws IOException {
    users.setPassword("admin", "cafe\u0301 au lait");
    assertThat(users.isAdminPassword("caf\u00e9 au lait")).isTrue();
    assertThat(users.isAdminPassword("cafe au lait")).isFalse();
  }

  @Test
  void aPasswordIsPreparedAsScramAsks() throws IOException {
    // RFC 4013 drops the soft hyphen and spells out the numeral.
    users.setPassword("admin", "chap\u00ADter \u2168");
    assertThat(users.isAdminPassword("chapter IX")).isTrue();

    for (String refused : List.of("ring a \u0007", "\u00AD".repeat(8), "smile \uD83D\uDE00")) {
      users.setPassword("admin", refused);
      assertThat(users.isAdminPassword(refused)).isTrue();
      assertThat(users.isAdminPassword("")).isFalse();
    }
  }

  @Test
  void changesMadeAtOnceAreAllKept() throws IOException {
    users.add("ann", "password", false);
    IntStream.range(0, 20)
        .parallel()
        .forEach(
            project -> {
              try {
                new Users(store).grant("ann", "p" + project, Role.QUERY);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    assertThat(users.list().get(1).roles()).hasSize(20);
  }

  @Test
  void aRefusalSaysWhyAndChangesNothing() throws IOException {
    users.add("ann", "password", false);
    users.grant("ann", "sales", Role.QUERY);
    List<Caller> before = users.list();

    assertThatThrownBy(() -> users.add("ANN", "password", true))
        .hasMessageContaining("'ann' already");
    for (String name : List.of("", "a:b", "a b", "..", "adm\u0131n", "a".repeat(129))) {
      assertThatThrownBy(() -> users.add(name, "password", false))
          .hasMessageContaining("cannot be a user's name");
    }
    assertThatThrownBy(() -> users.add("bob", "short", false)).hasMessageContaining("from 8 to");
    assertThatThrownBy(() -> users.remove("anne")).hasMessageContaining("Did you mean 'ann'?");
    assertThatThrownBy(() -> users.revoke("ann", "sale"))
        .hasMessageContaining("Did you mean 'sales'?");
    assertThatThrownBy(() -> users.remove("admin")).hasMessageContaining("ADMIN always stays");
    assertThatThrownBy(() -> users.setRights("admin", false, Map.of()))
        .hasMessageContaining("ADMIN always stays");
    assertThat(users.list()).isEqualTo(before);
  }
}
