package io.kylinmr.query.runtime;

import io.kylinmr.query.format.NumberTemplate;
import java.time.ZoneOffset;
import org.apache.calcite.linq4j.function.Strict;

/** TO_CHAR, and TO_TIMESTAMP with a template. */
public final class TemplateFunctions {
  private TemplateFunctions() {}

  @Strict
  public static String writeTime(Object meter, long millis, String template) {
    ((Meter) meter).check();
    return ((Meter) meter).template(template).write(CalciteValues.timeOf(millis));
  }

  @Strict
  public static long readTime(Object meter, String text, String template) {
    ((Meter) meter).check();
    return ((Meter) meter).template(template).read(text).toInstant(ZoneOffset.UTC).toEpochMilli();
  }

  @Strict
  public static String writeNumber(Object meter, Object number, String template) {
    ((Meter) meter).check();
    return NumberTemplate.write((Number) number, template);
  }
}
