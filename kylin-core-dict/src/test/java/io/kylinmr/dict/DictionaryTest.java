package io.kylinmr.dict;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DictionaryTest {
  static Stream<Object[]> valuesInOrder() {
    return Stream.of(
        new Object[] {"bigint", List.of(Long.MIN_VALUE, -10L, -2L, -1L, 0L, 3L, Long.MAX_VALUE)},
        new Object[] {
          "double",
          List.of(
              Double.NEGATIVE_INFINITY,
              -1.5,
              -1e-300,
              0.0,
              2.0,
              Double.POSITIVE_INFINITY,
              Double.NaN)
        },
        new Object[] {
          "decimal(38,2)",
          Stream.of("-1e30", "-0.01", "0", "0.05", "1e17", "1e30")
              .map(text -> new BigDecimal(text).setScale(2))
              .toList()
        },
        new Object[] {
          "timestamp",
          Stream.of("1900-01-01T00:00:00.5", "1969-12-31T23:59:59.999999999", "1970-01-01T00:00")
              .map(LocalDateTime::parse)
              .toList()
        },
        new Object[] {
          "string",
          List.of(
              "", "\0", "\0\0", "A", "a", "a long value", "a long value!", "z", "é", "\uFFFD", "😀")
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("valuesInOrder")
  void idsFollowTheOrderOfTheType(String typeName, List<Object> ordered) throws IOException {
    DataType type = DataType.parse(typeName);
    List<Object> shuffled = new ArrayList<>(ordered);
    shuffled.addAll(ordered);
    shuffled.add(null);
    Collections.shuffle(shuffled, new Random(1));

    ByteArrayOutputStream file = new ByteArrayOutputStream();
    dictionaryOf(type, shuffled).writeTo(file);
    Dictionary dictionary = Dictionary.fromFile(type, file.toByteArray(), "test");

    assertThat(IntStream.range(0, dictionary.size()).mapToObj(dictionary.values()::get))
        .containsExactlyElementsOf(ordered);
    for (Object value : shuffled) {
      assertThat(idOf(dictionary, type, value))
          .isEqualTo(value == null ? ValueSet.ABSENT : ordered.indexOf(value));
    }
  }

  @ParameterizedTest(name = "after {0} shared bytes")
  @ValueSource(ints = {0, 6, 7, 600})
  void valuesThatDifferOnlyLateOrInLengthAreSorted(int shared) {
    Random random = new Random(shared);
    DataType text = DataType.parse("string");
    Set<String> expected = new TreeSet<>();
    ValueSet values = new ValueSet(text);
    long[] prints = new long[1];
    for (int i = 0; i < 5000; i++) {
      String value =
          "x".repeat(shared)
              + random
                  .ints(random.nextInt(17), 0, 5)
                  .mapToObj(letter -> letter == 0 ? "é" : "\0")
                  .collect(joining());
      expected.add(value);
      ColumnVector one = ColumnVector.of(text, value);
      Fingerprints.of(one, 1, prints);
      values.add(one, 1, prints, prints);
    }
    Dictionary dictionary = Dictionary.of(values);
    assertThat(IntStream.range(0, dictionary.size()).mapToObj(dictionary.values()::get).toList())
        .isEqualTo(List.copyOf(expected));
    for (int id = 1; id < dictionary.size(); id++) {
      ValuePointer value = new ValuePointer(dictionary, id);
      assertThat(value.compareWith(new ValuePointer(dictionary, id - 1))).isPositive();
      assertThat(value.compareWith(new ValuePointer(value))).isZero();
    }
  }

  @Test
  void manyValuesKeepTheirIds() {
    DataType type = DataType.parse("string");
    List<Object> values =
        IntStream.range(0, 40_000).<Object>mapToObj(i -> "user" + i * 7919 % 30_011).toList();
    List<Object> expected = List.copyOf(new TreeSet<>(values));

    Dictionary dictionary = dictionaryOf(type, values);

    assertThat(expected.stream().mapToLong(value -> idOf(dictionary, type, value)).toArray())
        .isEqualTo(LongStream.range(0, expected.size()).toArray());
    assertThat(idOf(dictionary, type, "user30011")).isEqualTo(ValueSet.ABSENT);
  }

  private static Dictionary dictionaryOf(DataType type, List<Object> values) {
    ValueSet set = new ValueSet(type);
    long[] print = new long[1];
    for (Object value : values) {
      ColumnVector one = ColumnVector.of(type, value);
      Fingerprints.of(one, 1, print);
      set.add(one, 1, print, print);
    }
    return Dictionary.of(set);
  }

  private static long idOf(Dictionary dictionary, DataType type, Object value) {
    long[] id = new long[1];
    dictionary.find(ColumnVector.of(type, value), 1, id);
    return id[0];
  }
}
