package io.kylinmr.cube.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.testing.Cubes;
import io.kylinmr.metadata.error.NotFoundException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RollbackTest {
  private static final Actor BOB = new Actor("bob", 100);

  /** Operations 1 to 3. */
  private static final Cube THREE = Cubes.built(0, 1, 2, 3);

  private static Cube undo(Cube cube, Long id) {
    return Rollback.of(cube, "shop", id, BOB);
  }

  private static CubeChange change(Cube cube) {
    return new CubeChange(cube, BOB);
  }

  private static Cube append(Cube cube) {
    return Cubes.after(cube, Operation.Kind.BUILD, Cubes.days(3, 4));
  }

  static Stream<Cube> fourthOperations() {
    return Stream.of(
        Cubes.after(THREE, Operation.Kind.BUILD, Cubes.days(-1, 0)),
        Cubes.after(THREE, Operation.Kind.REFRESH, Cubes.days(1, 2)),
        Cubes.after(THREE, Operation.Kind.MERGE, Cubes.days(0, 3)),
        THREE.retain(Cubes.DAY, 0),
        change(THREE).delete("19700102000000_19700103000000", true),
        change(THREE.withEnabled(false)).purge(),
        change(THREE).drop("SHOP"));
  }

  @ParameterizedTest(name = "case {index}")
  @MethodSource("fourthOperations")
  void theVerySegmentsComeBackAndALaterAppendStays(Cube changed) {
    Cube undone = undo(append(changed), 4L);

    assertThat(undone.segments()).hasSize(4).startsWith(THREE.segments().toArray(Segment[]::new));
    assertThat(Iterables.getLast(undone.history().operations()))
        .extracting(Operation::id, Operation::user, Operation::at, Operation::undoes)
        .containsExactly(6L, "bob", 100L, List.of(4L));
    assertThat(undo(undone, 6L).coveredBy(Cubes.days(-1, 3))).isEqualTo(changed.segments());
  }

  @Test
  void repeatingItWalksBack() {
    Cube twice = undo(undo(change(THREE).disable(), null), null);

    assertThat(Cubes.layout(twice)).isEqualTo("0-1");
    assertThatThrownBy(() -> undo(undo(twice, null), null))
        .hasMessageContaining("nothing to roll back");
  }

  @Test
  void aBuildIsTakenOutOfTheMergesThatSwallowedIt() {
    Cube merged = Cubes.after(THREE, Operation.Kind.MERGE, Cubes.days(0, 3));
    Cube again = Cubes.after(append(merged), Operation.Kind.MERGE, Cubes.days(0, 4));

    Cube undone = undo(again, 2L);

    assertThat(Cubes.layout(undone)).isEqualTo("0-1 2-3 3-4");
    assertThat(undone.history().undoneBy()).containsOnlyKeys(2L, 4L, 6L);
    assertThat(undone.history().restorable()).hasSize(3);
  }

  @Test
  void whatWouldLoseLaterWorkOrIsGoneIsRefused() {
    Cube refreshed = Cubes.after(THREE, Operation.Kind.REFRESH, Cubes.days(1, 2));
    Cube refilled =
        Cubes.after(
            change(THREE).delete(THREE.segments().get(1).id(), true),
            Operation.Kind.BUILD,
            Cubes.days(1, 2));

    assertThatThrownBy(() -> undo(refreshed, 2L))
        .hasMessageContaining("operation 4 (refresh) has retired");
    assertThatThrownBy(() -> undo(refilled, 4L))
        .hasMessageContaining("operation 5 (build) has filled");
    assertThatThrownBy(() -> undo(refreshed.expireUpTo(5), 4L))
        .hasMessageContaining("no longer stored");
    assertThatThrownBy(() -> undo(undo(refreshed, 4L), 4L))
        .hasMessageContaining("undone it already");
    assertThatThrownBy(() -> undo(THREE.reserve(Cubes.building(Cubes.days(0, 3))), 3L))
        .hasMessageContaining("job busy holds");
  }

  @Test
  void retentionSparesWhatWasBroughtBackAndItsRebuildsButNotLaterSegmentsOfThoseDays() {
    Cube back = undo(THREE.retain(2 * Cubes.DAY, 0), null);
    Cube refreshed = Cubes.after(back, Operation.Kind.REFRESH, Cubes.days(0, 1));
    Cube deleted = change(back).delete(THREE.segments().get(0).id(), true);
    Cube builtAnew = Cubes.after(deleted, Operation.Kind.BUILD, Cubes.days(0, 1));

    assertThat(Cubes.layout(refreshed.retain(2 * Cubes.DAY, 0))).isEqualTo("0-1 1-2 2-3");
    assertThat(Cubes.layout(undo(deleted, null).retain(2 * Cubes.DAY, 0))).isEqualTo("0-1 1-2 2-3");
    assertThat(Cubes.layout(builtAnew.retain(2 * Cubes.DAY, 0))).isEqualTo("1-2 2-3");
  }

  @Test
  void aBuildIsUndoneTogetherWithTheRetentionThatItSetOff() {
    Cube trimmed = append(THREE).retain(3 * Cubes.DAY, 0);
    Cube undone = undo(trimmed, 4L);

    assertThat(undone.segments()).isEqualTo(THREE.segments());
    assertThat(undone.history().undoneBy()).containsOnlyKeys(4L, 5L);
    assertThat(undone.history().deletedTime()).isEmpty();
    assertThat(undo(undone, 6L).segments()).isEqualTo(trimmed.segments());
    assertThat(Cubes.layout(append(undone).retain(3 * Cubes.DAY, 0))).isEqualTo("1-2 2-3 3-4");
  }

  @Test
  void retentionStaysWhereItsSegmentsAreGoneRebuiltOrDueAgain() {
    Cube trimmed = append(THREE).retain(3 * Cubes.DAY, 0);
    Cube rebuilt = Cubes.after(trimmed, Operation.Kind.BUILD, Cubes.days(0, 1));
    Cube later =
        Cubes.after(trimmed, Operation.Kind.BUILD, Cubes.days(4, 5)).retain(3 * Cubes.DAY, 0);

    assertThat(Cubes.layout(undo(trimmed.expireUpTo(0), 4L))).isEqualTo("1-2 2-3");
    assertThat(undo(rebuilt, 4L).history().undoneBy()).containsOnlyKeys(4L);
    assertThat(Cubes.layout(undo(later, 4L))).isEqualTo("2-3 4-5");
  }

  @Test
  void severalSegmentsAreDeletedAsOneOperationOrNotAtAll() {
    List<String> two = List.of(THREE.segments().get(0).id(), THREE.segments().get(2).name());

    assertThat(Cubes.layout(change(THREE).delete(two, true))).isEqualTo("1-2");
    assertThat(undo(change(THREE).delete(two, true), null).segments()).isEqualTo(THREE.segments());
    assertThatThrownBy(
            () -> change(THREE.reserve(Cubes.building(Cubes.days(2, 3)))).delete(two, true))
        .hasMessageContaining("job busy holds");
  }

  @Test
  void aCloneHasNoneOfTheHistoryOfADroppedCubeOfItsName() {
    Cube clone = change(change(THREE).drop("shop")).cloned();

    assertThat(clone.history().seenFrom("shop"))
        .extracting(Operation::kind)
        .containsExactly(Operation.Kind.CLONE);
    assertThatThrownBy(() -> undo(clone, 4L)).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(() -> undo(clone, null)).hasMessageContaining("nothing to roll back");
  }

  @Test
  void aNameThatAnotherProjectDroppedBringsNothingBack() {
    Cube dropped = change(THREE).drop("secret");

    assertThat(dropped.history().seenFrom("shop")).isEmpty();
    assertThatThrownBy(() -> undo(dropped, 4L)).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(() -> undo(dropped, null)).hasMessageContaining("nothing to roll back");
  }

  @Test
  void anOperatorsChangesFollowKylinsRules() {
    Cube busy = THREE.withEnabled(false).reserve(Cubes.building(Cubes.days(2, 4)));
    String last = THREE.segments().get(2).name();

    assertThatThrownBy(() -> change(THREE).delete(last, false))
        .hasMessage(
            "Cannot delete segment '19700103000000_19700104000000' from ready cube 'c'. Please disable the cube first.");
    assertThatThrownBy(() -> change(THREE).purge()).hasMessageContaining("disable the cube first");
    assertThatThrownBy(() -> change(Cube.unbuilt("c")).enable())
        .hasMessageContaining("no ready segment");
    assertThatThrownBy(() -> change(busy).purge()).hasMessageContaining("job busy holds");
    assertThatThrownBy(() -> change(busy).drop("shop")).hasMessageContaining("job busy holds");
    assertThatThrownBy(() -> change(busy).delete(last, true))
        .hasMessageContaining("job busy holds");
  }

  @Test
  void historyIsBoundedButNeverForgetsWhatItStillStores() {
    Cube cube = Cubes.after(THREE, Operation.Kind.REFRESH, Cubes.days(1, 2));
    for (int i = 0; i < History.OPERATIONS_KEPT; i++) {
      cube = cube.enabled() ? change(cube).disable() : change(cube).enable();
    }
    Cube cleaned = cube.forget(Set.of(THREE.segments().get(1).id()));

    assertThat(undo(cube, 4L).segments()).isEqualTo(THREE.segments());
    assertThat(change(cleaned).cloned().history().operations()).hasSize(History.OPERATIONS_KEPT);
  }
}
