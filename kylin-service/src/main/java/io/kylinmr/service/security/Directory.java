package io.kylinmr.service.security;

import static java.util.stream.Collectors.joining;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.SearchResultEntry;
import com.unboundid.ldap.sdk.SearchScope;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds accounts and their groups in an LDAP directory, and has it check their passwords. */
final class Directory {
  /**
   * One entry.
   *
   * @param name the one key of its user, whichever name it logged in by, so that another spelling
   *     escapes no rule
   * @param stamp differs once it is another entry, is locked, or has a new password
   */
  record Account(String name, String stamp, Set<String> groups, boolean admin) {}

  /**
   * Where one kind of account is.
   *
   * @param attribute the first that the pattern compares with the name
   * @param value finds the name in a value of that
   */
  private record Branch(
      String base, String pattern, String attribute, Pattern value, @Nullable String groupBase) {}

  private record Found(Entry entry, String name, Branch branch) {}

  private static final Logger LOG = LoggerFactory.getLogger(Directory.class);
  private static final Pattern NAMING = Pattern.compile("\\(([\\w;-]+)=([^()*]*)\\{0}([^()*]*)\\)");
  private static final Pattern ARGUMENT = Pattern.compile("\\{([01])}");

  /** As OpenLDAP, Active Directory and 389 Directory Server name them. */
  private static final List<String> STAMPED =
      List.of(
          "entryUUID",
          "objectGUID",
          "nsUniqueId",
          "pwdChangedTime",
          "pwdLastSet",
          "pwdAccountLockedTime",
          "userAccountControl",
          "nsAccountLock");

  private final LdapConnector connector;
  private final List<Branch> branches = new ArrayList<>();
  private final String groupFilter;
  private final String adminGroup;

  /** Refuses settings that cannot work. It does not connect. */
  Directory(Settings settings) {
    connector = new LdapConnector(settings);
    branches.add(
        branchOf(
            settings,
            LdapSettings.USER_BASE,
            LdapSettings.USER_PATTERN,
            LdapSettings.USER_GROUP_BASE));
    if (!settings.get(LdapSettings.SERVICE_PATTERN).isEmpty()) {
      branches.add(
          branchOf(
              settings,
              LdapSettings.SERVICE_BASE,
              LdapSettings.SERVICE_PATTERN,
              LdapSettings.SERVICE_GROUP_BASE));
    }
    groupFilter = filterOf(settings, LdapSettings.GROUP_FILTER);
    adminGroup = settings.get(LdapSettings.ADMIN_GROUP);
  }

  /** Empty if there is no single account of that name, or a password is given and is wrong. */
  Optional<Account> find(String name, @Nullable String password) throws LDAPException {
    try (LDAPConnection connection = connector.open()) {
      Found found = only(connection, name);
      if (found == null) {
        return Optional.empty();
      }
      String dn = found.entry().getDN();
      // One that was found by its mail, say, must not get the rights of another with its name.
      Found named = found.name().equalsIgnoreCase(name) ? found : only(connection, found.name());
      if (named == null || !named.entry().getDN().equals(dn)) {
        LOG.warn("The directory's {} cannot log in: {} is not its name alone", dn, found.name());
        return Optional.empty();
      }
      // The groups come first, since the bind ends the manager's rights.
      Account account = accountOf(connection, found.entry(), found.name(), found.branch());
      return password == null || binds(connection, dn, password)
          ? Optional.of(account)
          : Optional.empty();
    }
  }

  /** Null unless the first branch that has this name has it once. */
  private @Nullable Found only(LDAPConnection connection, String name) throws LDAPException {
    for (Branch branch : branches) {
      String[] wanted =
          Stream.concat(Stream.of(branch.attribute()), STAMPED.stream()).toArray(String[]::new);
      List<SearchResultEntry> found =
          search(connection, branch.base(), fill(branch.pattern(), name, name), wanted);
      if (found.isEmpty()) {
        continue;
      }
      String own = found.size() == 1 ? nameOf(found.get(0), branch) : null;
      if (own == null) {
        LOG.warn(
            "The directory's {} cannot log in: it needs one {} that no other entry has, and that can be a user's name",
            found.get(0).getDN(),
            branch.attribute());
        return null;
      }
      return new Found(found.get(0), own, branch);
    }
    return null;
  }

  private Account accountOf(LDAPConnection connection, Entry entry, String name, Branch branch)
      throws LDAPException {
    Set<String> groups = new HashSet<>();
    if (branch.groupBase() != null) {
      for (Entry group :
          search(connection, branch.groupBase(), fill(groupFilter, entry.getDN(), name), "cn")) {
        groups.addAll(valuesOf(group, "cn"));
      }
    }
    String stamp =
        entry.getDN() + STAMPED.stream().map(attribute -> valuesOf(entry, attribute)).toList();
    return new Account(
        User.keyOf(name),
        stamp,
        Set.copyOf(groups),
        groups.stream().anyMatch(adminGroup::equalsIgnoreCase));
  }

  /** Of several, the one in the entry's own DN. */
  private static @Nullable String nameOf(Entry entry, Branch branch) throws LDAPException {
    List<String> names = new ArrayList<>();
    for (String value : valuesOf(entry, branch.attribute())) {
      Matcher name = branch.value().matcher(value);
      if (name.matches() && User.isName(name.group(1))) {
        if (entry.getRDN().hasAttributeValue(branch.attribute(), value)) {
          return name.group(1);
        }
        names.add(name.group(1));
      }
    }
    return names.size() == 1 ? names.get(0) : null;
  }

  private static boolean binds(LDAPConnection connection, String dn, String password)
      throws LDAPException {
    try {
      connection.bind(dn, password);
      return true;
    } catch (LDAPException e) {
      if (isOutage(e)) {
        throw e;
      }
      return false;
    }
  }

  /** As opposed to an answer about one account. */
  static boolean isOutage(LDAPException failure) {
    ResultCode code = failure.getResultCode();
    return code.isClientSideResultCode()
        || code.equals(ResultCode.BUSY)
        || code.equals(ResultCode.UNAVAILABLE);
  }

  /** A search that is cut short throws, since a missing group may be the one that has a rule. */
  private static List<SearchResultEntry> search(
      LDAPConnection connection, String base, Filter filter, String... attributes)
      throws LDAPException {
    return connection.search(base, SearchScope.SUB, filter, attributes).getSearchEntries();
  }

  /** The values stay text, whatever characters they have. */
  private static Filter fill(String pattern, String... values) throws LDAPException {
    return Filter.create(
        ARGUMENT
            .matcher(pattern)
            .replaceAll(
                place ->
                    Matcher.quoteReplacement(
                        Filter.encodeValue(values[Integer.parseInt(place.group(1))]))));
  }

  private static List<String> valuesOf(Entry entry, String attribute) {
    return entry.hasAttribute(attribute) ? List.of(entry.getAttributeValues(attribute)) : List.of();
  }

  private Branch branchOf(
      Settings settings, Setting<String> base, Setting<String> pattern, Setting<String> groupBase) {
    String filter = filterOf(settings, pattern);
    Matcher naming = NAMING.matcher(filter);
    if (!naming.find()) {
      throw LdapSettings.refusal(
          pattern, "a filter that compares an attribute with the name, such as (uid={0})");
    }
    return new Branch(
        baseOf(settings, base),
        filter,
        naming.group(1),
        Pattern.compile(
            "(?i)" + Pattern.quote(naming.group(2)) + "(.+)" + Pattern.quote(naming.group(3))),
        settings.get(groupBase).isEmpty() ? null : baseOf(settings, groupBase));
  }

  private String baseOf(Settings settings, Setting<String> setting) {
    String base =
        Stream.of(settings.get(setting), connector.root().toString())
            .filter(part -> !part.isEmpty())
            .collect(joining(","));
    if (base.isEmpty() || !DN.isValidDN(base)) {
      throw LdapSettings.refusal(setting, "a DN, such as ou=people,dc=example,dc=org");
    }
    return base;
  }

  private static String filterOf(Settings settings, Setting<String> setting) {
    String text = settings.get(setting);
    String filter = text.startsWith("(") ? text : "(" + text + ")";
    try {
      fill(filter, "name", "name");
      return filter;
    } catch (LDAPException e) {
      throw LdapSettings.refusal(setting, "an LDAP filter, such as (uid={0}) or (member={0})");
    }
  }
}
