package dev.gantry.pipeline.job;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAccessor;
import org.jspecify.annotations.Nullable;

/** Reads the usual spelling of a timestamp, at a fraction of the cost of a regular expression. */
final class IsoTimestamp {
  private static final int SECONDS_END = "2021-03-22T17:09:36".length();
  private static final int OFFSET_LENGTH = "+08:00".length();
  private static final int NANO_DIGITS = 9;

  private IsoTimestamp() {}

  /**
   * Takes {@code 2021-03-22T17:09:36.123+08:00}, where the T may be a space, the offset may be Z,
   * and the fraction and the offset may be missing. Gives null for any other text, and for a date,
   * time or offset that does not exist.
   */
  static @Nullable TemporalAccessor tryParse(String text) {
    try {
      return parse(text);
    } catch (DateTimeException leftToTheGeneralParser) {
      return null;
    }
  }

  private static @Nullable TemporalAccessor parse(String text) {
    if (text.length() < SECONDS_END
        || text.charAt(4) != '-'
        || text.charAt(7) != '-'
        || (text.charAt(10) != 'T' && text.charAt(10) != ' ')
        || text.charAt(13) != ':'
        || text.charAt(16) != ':') {
      return null;
    }
    int end = SECONDS_END;
    int nanos = 0;
    if (text.startsWith(".", end)) {
      for (int unit = 100_000_000; ++end < text.length() && isDigit(text, end); unit /= 10) {
        nanos += unit * (text.charAt(end) - '0');
      }
      if (end == SECONDS_END + 1 || end > SECONDS_END + 1 + NANO_DIGITS) {
        return null;
      }
    }
    int century = pair(text, 0);
    int year = pair(text, 2);
    int month = pair(text, 5);
    int day = pair(text, 8);
    int hour = pair(text, 11);
    int minute = pair(text, 14);
    int second = pair(text, 17);
    ZoneOffset offset = offsetFrom(text, end);
    if ((century | year | month | day | hour | minute | second) < 0
        || (offset == null && end < text.length())) {
      return null;
    }
    LocalDateTime local =
        LocalDateTime.of(100 * century + year, month, day, hour, minute, second, nanos);
    return offset == null ? local : local.toInstant(offset);
  }

  private static @Nullable ZoneOffset offsetFrom(String text, int at) {
    if (text.length() == at + 1) {
      return text.charAt(at) == 'Z' ? ZoneOffset.UTC : null;
    }
    if (text.length() != at + OFFSET_LENGTH || text.charAt(at + 3) != ':') {
      return null;
    }
    int sign = text.charAt(at) == '+' ? 1 : text.charAt(at) == '-' ? -1 : 0;
    int hours = pair(text, at + 1);
    int minutes = pair(text, at + 4);
    return sign == 0 || (hours | minutes) < 0
        ? null
        : ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes);
  }

  /** Negative unless there are two digits here. */
  private static int pair(String text, int at) {
    return isDigit(text, at) && isDigit(text, at + 1)
        ? 10 * (text.charAt(at) - '0') + (text.charAt(at + 1) - '0')
        : -1;
  }

  private static boolean isDigit(String text, int at) {
    return text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }
}
