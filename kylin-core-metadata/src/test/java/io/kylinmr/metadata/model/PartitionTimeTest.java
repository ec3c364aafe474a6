package io.kylinmr.metadata.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.type.DataType;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionTimeTest {
  @ParameterizedTest
  @CsvSource({"yyyy-MM-dd, %04d-%02d-%02d", "yyyyMMdd, %04d%02d%02d", "yyyy.MM.dd, %04d.%02d.%02d"})
  void justTheCalendarsDaysAreDates(String format, String layout) {
    PartitionTime times =
        new PartitionTime(
            new Partitioning(
                List.of(new ColumnRef("F", "D", DataType.parse("string"))), format, null, ""));

    for (int year : new int[] {1, 4, 100, 400, 1900, 1996, 2000, 2023, 2024, 2100, 9999}) {
      for (int month = 0; month <= 13; month++) {
        for (int day = 0; day <= 32; day++) {
          boolean real = month >= 1 && month <= 12 && YearMonth.of(year, month).isValidDay(day);
          assertThat(times.timeOf(List.of(layout.formatted(year, month, day))))
              .isEqualTo(
                  real
                      ? OptionalLong.of(LocalDate.of(year, month, day).toEpochDay() * 86_400_000)
                      : OptionalLong.empty());
        }
      }
    }
    assertThat(times.timeOf(List.of("2024x01x02"))).isEmpty();
    assertThat(times.timeOf(List.of(layout.formatted(0, 1, 1)))).isEmpty();
  }
}
