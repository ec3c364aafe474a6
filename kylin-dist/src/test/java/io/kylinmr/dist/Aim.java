package io.kylinmr.dist;

import io.kylinmr.dist.InjectedFault.Fault;
import io.kylinmr.dist.InjectedFault.Moment;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Chooses the blows. It learns what steps there are from seeing them run. */
final class Aim {
  private record Place(String work, String step) {}

  private final List<Fault> faults;
  private final Predicate<InjectedFault> wanted;
  private final Set<Place> seen = new HashSet<>();
  private final Set<Place> ended = new HashSet<>();
  private final Set<Place> idle = new HashSet<>();
  private final Set<InjectedFault> spent = new HashSet<>();

  Aim(List<Fault> faults, Predicate<InjectedFault> wanted) {
    this.faults = faults;
    this.wanted = wanted;
  }

  void see(String work, Turnstile.Point point) {
    Place place = new Place(work, point.step());
    seen.add(place);
    if (point.event() == Turnstile.Event.ENDS) {
      ended.add(place);
    } else if (point.event() == Turnstile.Event.SKIPS && !ended.contains(place)) {
      idle.add(place);
    }
  }

  void seeNoTasksIn(String work, String step) {
    faults.forEach(fault -> spent.add(new InjectedFault(fault, work, step, Moment.TASK)));
  }

  /** A blow for the server that is held here. */
  Optional<InjectedFault> next(String work, Turnstile.Point point) {
    Place place = new Place(work, point.step());
    boolean atTheEnd = point.event() == Turnstile.Event.ENDS;
    return point.event() == Turnstile.Event.SKIPS
        ? Optional.empty()
        : leftFor(place).stream()
            .filter(blow -> (blow.moment() == Moment.END) == atTheEnd)
            .findFirst();
  }

  void spend(InjectedFault blow) {
    spent.add(blow);
  }

  /** Also true of work that has not been seen yet. */
  boolean hasBlowsFor(String work) {
    List<Place> places = seen.stream().filter(place -> place.work().equals(work)).toList();
    return places.isEmpty() || places.stream().anyMatch(place -> !leftFor(place).isEmpty());
  }

  /** False for a step that was skipped. */
  boolean counts(InjectedFault blow) {
    return !idle.contains(new Place(blow.work(), blow.step()));
  }

  private List<InjectedFault> leftFor(Place place) {
    return faults.stream()
        .flatMap(fault -> fault.in(place.work(), place.step()).stream())
        .filter(blow -> counts(blow) && !spent.contains(blow) && wanted.test(blow))
        .toList();
  }
}
