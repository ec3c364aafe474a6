package io.kylinmr.service.security;

import com.google.common.collect.ImmutableSortedSet;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Rights from elsewhere. Saving them adds the users and groups that they name, and takes nothing
 * away: a role that someone has here stays as it is.
 *
 * @param groupsOf the groups of each local user
 * @param directory whether new users log in by the directory. Otherwise they have no password yet
 */
public record ImportedRights(
    Map<String, Set<String>> groupsOf,
    List<Grant> grants,
    List<Denial> denials,
    boolean directory) {
  /** A role in a project. */
  public record Grant(String project, Holder holder, Role role) {}

  /** A table that is not to be read. It need not be in the project yet. */
  public record Denial(String project, Holder holder, TableName table) {}

  /** Whether a user or a group can have this name here. */
  public static boolean canHold(Holder holder) {
    return holder.group() ? Group.isName(holder.name()) : User.isName(holder.name());
  }

  /**
   * Leaves out the rights in projects that do not exist, and all roles unless {@code withRoles}.
   */
  public void saveTo(Users users, Catalog catalog, boolean withRoles) throws IOException {
    Set<String> projects =
        ImmutableSortedSet.copyOf(String.CASE_INSENSITIVE_ORDER, catalog.projects());
    Map<Denial, AccessRule> rules = new LinkedHashMap<>();
    for (Denial denial : denials) {
      if (projects.contains(denial.project())) {
        AccessRule rule =
            new AccessRule(AccessRule.Kind.DENY, denial.table(), List.of(), "", List.of());
        boolean there = catalog.table(denial.project(), denial.table()).isPresent();
        rules.put(denial, there ? rule.reaching(List.of(denial.table())) : rule);
      }
    }
    users.update(
        draft -> {
          groupsOf.forEach(
              (user, groups) -> join(draft, added(draft, new Holder(false, user)), groups));
          rules.forEach(
              (denial, rule) -> draft.add(denial.project(), added(draft, denial.holder()), rule));
          grants.stream()
              .filter(grant -> withRoles && projects.contains(grant.project()))
              .forEach(grant -> grant(draft, added(draft, grant.holder()), grant));
          return draft;
        });
  }

  private void join(Accounts.Draft draft, Holder user, Set<String> groups) {
    for (String name : groups) {
      Group group = draft.group(added(draft, new Holder(true, name)).name());
      if (!group.name().equals(Group.EVERYONE)) {
        draft.groups.put(name, group.withMember(user.name(), true));
      }
    }
  }

  private static void grant(Accounts.Draft draft, Holder holder, Grant grant) {
    if (holder.group()) {
      Group group = draft.group(holder.name());
      draft.groups.put(
          holder.name(),
          group.withRole(
              grant.project(), group.roles().getOrDefault(grant.project(), grant.role())));
    } else {
      User user = draft.user(holder.name());
      draft.users.put(
          User.keyOf(holder.name()),
          user.withRole(grant.project(), user.roles().getOrDefault(grant.project(), grant.role())));
    }
  }

  private Holder added(Accounts.Draft draft, Holder holder) {
    if (holder.group()) {
      draft.groups.putIfAbsent(holder.name(), Group.empty(holder.name()));
    } else {
      draft.users.putIfAbsent(User.keyOf(holder.name()), User.named(holder.name(), directory));
    }
    return draft.existing(holder);
  }
}
