package io.kylinmr.postgres.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.util.ByteConverter;

class BinaryValuesTest {
  @Test
  void numericsAgreeWithThoseOfPostgresOwnDriver() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      BigInteger digits = new BigInteger(random.nextInt(127), random);
      BigDecimal number =
          new BigDecimal(random.nextBoolean() ? digits : digits.negate())
              .scaleByPowerOfTen(random.nextInt(50) - 38);
      number = number.setScale(Math.max(0, number.scale()) + random.nextInt(6));
      String text = number.toPlainString();

      assertThat(ByteConverter.numeric(BinaryValues.encode(PgType.NUMERIC, text)))
          .isEqualTo(number);
      assertThat(
              BinaryValues.decode(PgType.NUMERIC, ByteBuffer.wrap(ByteConverter.numeric(number))))
          .isEqualTo(text);
    }
  }

  @ParameterizedTest(name = "{0} {2}")
  @CsvSource({
    "TIME, 000000141dd76000, 24:00",
    "TIME, ffffffffffffffff, before midnight",
    "DATE, 7fffffff, infinity",
    "DATE, 80000000, -infinity",
    "TIMESTAMP, 7fffffffffffffff, infinity",
    "TIMESTAMPTZ, 8000000000000000, -infinity",
    "NUMERIC, 00000000c0000000, NaN",
    "NUMERIC, 000100c8000000000001, 1e800"
  })
  void whatNoQueryCanHoldIsRefusedAndNotTakenForAnotherValue(PgType type, String hex, String name) {
    ByteBuffer bytes = ByteBuffer.wrap(HexFormat.of().parseHex(hex));
    assertThatThrownBy(
            () -> TextValues.parse(type, BinaryValues.decode(type, bytes), () -> ZoneOffset.UTC))
        .as(name)
        .isInstanceOf(PgException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOL       | t                       | 01
          INT2       | -2                      | fffe
          OID        | 4294967295              | ffffffff
          FLOAT8     | -2.5                    | c004000000000000
          DATE       | 1999-12-31              | ffffffff
          TIME       | 00:00:01.5              | 000000000016e360
          TIMESTAMP  | 1999-12-31 23:59:59.999 | fffffffffffffc18
          TIMESTAMP  | 9999-12-31 00:00:00     | 0380e6f773642000
          INT2_ARRAY | {}                      | 000000000000000000000015
          TEXT_ARRAY | {"a,\\"",NULL}          | 000000010000000100000019000000020000000100000003612c22ffffffff
          """)
  void aValueHasItsDocumentedBytes(PgType type, String text, String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);
    String decoded = BinaryValues.decode(type, ByteBuffer.wrap(bytes));

    assertThat(BinaryValues.encode(type, text)).isEqualTo(bytes);
    assertThat(TextValues.parse(type, decoded, () -> ZoneOffset.UTC))
        .isEqualTo(TextValues.parse(type, text, () -> ZoneOffset.UTC));
  }
}
