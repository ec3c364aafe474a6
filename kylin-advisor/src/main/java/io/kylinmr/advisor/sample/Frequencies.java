package io.kylinmr.advisor.sample;

/**
 * How many keys a sample has, and how many of them it has just once, twice and three times.
 *
 * <p>Keys are taken to occur at gamma-distributed rates, which covers equal rates and power laws
 * alike. Then (k + 1) f(k + 1) / f(k) is linear in k, and three counts fix the line.
 */
record Frequencies(int keys, int once, int twice, int thrice) {
  /** The keys of a table that has {@code factor} times the sample's rows. */
  double keysIn(double factor) {
    double more = factor - 1;
    if (once == 0 || twice == 0 || more <= 0) {
      return keys + once * Math.max(0, more);
    }
    double rate = 2.0 * twice / once;
    double skew = skew(rate, more);
    // The chance that the next row brings a new key falls as (1 + skew t) ^ (-rate / skew).
    double newKeys;
    if (Math.abs(skew) < 1e-9) {
      newKeys = -Math.expm1(-rate * more) / rate;
    } else if (Math.abs(rate - skew) < 1e-9) {
      newKeys = Math.log1p(skew * more) / skew;
    } else {
      newKeys = (1 - Math.pow(Math.max(0, 1 + skew * more), 1 - rate / skew)) / (rate - skew);
    }
    return keys + once * Math.min(more, newKeys);
  }

  /** The line's slope, less its standard error, so that noise reads as equal rates. */
  private double skew(double rate, double more) {
    double slope = 3.0 * thrice / twice - rate;
    double error =
        3 * Math.sqrt(Math.max(thrice, rate * twice / 3) * (1 + (double) thrice / twice)) / twice;
    double shrunk = Math.signum(slope) * Math.max(0, Math.abs(slope) - error);
    return Math.max(-1 / more, Math.min(1, shrunk));
  }
}
