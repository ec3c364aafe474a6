package io.kylinmr.service.security;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.Audience;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.Suggestions;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The stored users, groups and rules. They are one document, so that no request sees a role without
 * the rules that were saved before it, and a release that knows no rules can read none of it.
 *
 * @param decoyKey empty until this format is first written
 * @param lastRule the highest id that a rule has had
 */
record Accounts(
    List<User> users, String decoyKey, List<Group> groups, List<Rule> rules, long lastRule) {
  static final Accounts INITIAL =
      new Accounts(
          List.of(new User(Caller.NAME, null, true, Map.of(), false)),
          "",
          List.of(Group.empty(Group.EVERYONE)),
          List.of(),
          0);

  /** A copy to be changed. */
  static final class Draft {
    final Map<String, User> users = new TreeMap<>();
    final Map<String, Group> groups = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    final List<Rule> rules;
    long lastRule;
    private final String decoyKey;

    Draft(Accounts stored) {
      stored.users.forEach(user -> users.put(User.keyOf(user.name()), user));
      stored.groups.forEach(group -> groups.put(group.name(), group));
      rules = new ArrayList<>(stored.rules);
      lastRule = stored.lastRule;
      decoyKey = stored.decoyKey;
    }

    User user(String name) {
      User user = users.get(User.keyOf(name));
      if (user == null) {
        List<String> names = users.values().stream().map(User::name).toList();
        throw new NotFoundException(
            "There is no user '%s'.%s `user list` shows them, and `user add --directory` lists one of the directory."
                .formatted(name, Suggestions.didYouMean(name, names)));
      }
      return user;
    }

    Group group(String name) {
      Group group = groups.get(name);
      if (group == null) {
        throw new NotFoundException(
            "There is no group '%s'.%s `group list` shows them, and `group add` lists one of the directory too."
                .formatted(name, Suggestions.didYouMean(name, groups.keySet())));
      }
      return group;
    }

    /** As it is spelt here. It must exist. */
    Holder existing(Holder holder) {
      return new Holder(
          holder.group(),
          holder.group() ? group(holder.name()).name() : user(holder.name()).name());
    }

    /** If the holder has it already, that one keeps its id and gets the present reach. */
    Rule add(String project, Holder holder, AccessRule access) {
      for (int place = 0; place < rules.size(); place++) {
        Rule old = rules.get(place);
        if (old.project().equalsIgnoreCase(project)
            && old.holder().is(holder)
            && old.access().reaching(access.reach()).equals(access)) {
          rules.set(place, new Rule(old.id(), project, holder, access));
          return rules.get(place);
        }
      }
      Rule rule = new Rule(++lastRule, project, holder, access);
      rules.add(rule);
      return rule;
    }

    /** For one whose users can still log in afterwards, and would then see more. */
    void checkHasNoRules(Holder holder) {
      List<Long> ids =
          rules.stream().filter(rule -> rule.holder().is(holder)).map(Rule::id).toList();
      if (!ids.isEmpty()) {
        throw new ConflictException(
            "The %s has the rules %s, which would no longer hold. Remove them first, with `rule remove`."
                .formatted(holder, ids));
      }
    }

    Accounts done() {
      return new Accounts(
          List.copyOf(users.values()),
          decoyKey.isEmpty() ? Secrets.random() : decoyKey,
          List.copyOf(groups.values()),
          List.copyOf(rules),
          lastRule);
    }
  }

  /** A user with only their own roles, as an admin manages them. */
  Caller listed(User user) {
    List<String> names = groupsOf(user, Set.of()).stream().map(Group::name).toList();
    return new Caller(
        user.name(), rankOf(user.serverAdmin()), user.roles(), names, Map.of(), user.directory());
  }

  /** All that a user may do. {@code outside} are their groups in the directory. */
  Caller callerOf(User user, Set<String> outside, boolean adminOutside) {
    List<Group> own = groupsOf(user, outside);
    List<String> names = own.stream().map(Group::name).toList();
    Map<String, Role> roles = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    roles.putAll(user.roles());
    own.forEach(
        group ->
            group.roles().forEach((project, role) -> roles.merge(project, role, Comparators::max)));
    boolean admin = user.serverAdmin() || adminOutside;
    Map<String, Set<AccessRule>> binding = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Rule rule : admin ? List.<Rule>of() : rules) {
      Holder holder = rule.holder();
      if (roles.containsKey(rule.project())
          && (holder.group() ? names : List.of(user.name()))
              .stream().anyMatch(holder.name()::equalsIgnoreCase)) {
        binding.computeIfAbsent(rule.project(), first -> new LinkedHashSet<>()).add(rule.access());
        // Builds, jobs and definitions would each be a way round the rule.
        roles.put(rule.project(), Role.QUERY);
      }
    }
    Map<String, Audience> ruled =
        Maps.transformValues(binding, all -> Audience.under(List.copyOf(all)));
    return new Caller(user.name(), rankOf(admin), roles, names, ruled, user.directory());
  }

  private static Caller.Rank rankOf(boolean serverAdmin) {
    return serverAdmin ? Caller.Rank.SERVER_ADMIN : Caller.Rank.USER;
  }

  private List<Group> groupsOf(User user, Set<String> outside) {
    return groups.stream()
        .filter(
            group ->
                group.name().equals(Group.EVERYONE)
                    || group.members().contains(user.name())
                    || outside.stream().anyMatch(group.name()::equalsIgnoreCase))
        .toList();
  }
}
