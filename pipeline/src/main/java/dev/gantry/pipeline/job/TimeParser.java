package dev.gantry.pipeline.job;

import static java.util.Objects.requireNonNullElse;

import dev.gantry.pipeline.message.Numbers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads dates and times, never with the JVM's zone or locale. What it cannot be sure of, it refuses
 * with a {@link DateTimeException} whose message continues the sentence "The value ...".
 */
public final class TimeParser {
  private static final Pattern WRITTEN =
      Pattern.compile(
          "(?<year>\\d{4})(?:(?<mark>[-/.])(?<month>\\d{1,2})\\k<mark>(?<day>\\d{1,2})|(?<monthDay>\\d{4}))"
              + "(?:(?:[Tt]| +)(?<hour>\\d{1,2}(?=:)|\\d\\d):?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
              + " ?(?<offset>[Zz]|UTC|[+-]\\d\\d(?::?\\d\\d)?)?(?:\\[[\\w/+-]+])?)?");

  /** From 1973 to 2286, or as far before 1970. Other numbers are more likely another unit. */
  private static final Pattern EPOCH_MILLIS = Pattern.compile("-?[1-9]\\d{11,12}");

  private static final Pattern FINER_THAN_NANOS = Pattern.compile(":\\d\\d[.,]\\d{10}");

  private static final Pattern DATE_AND_MINUTE =
      Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d[0-2]\\d[0-5]\\d");

  private static final Map<String, Integer> DIGITS_TO_NANOS =
      Map.of("epoch-seconds", 9, "epoch-millis", 6, "epoch-micros", 3, "epoch-nanos", 0);

  private static final int MAX_DIGITS_OF_NANOS = 22;

  private final ZoneId zone;

  /** Gives a {@link LocalDateTime}, or an {@link Instant} where the text fixes one. */
  private final Function<String, TemporalAccessor> parser;

  private TimeParser(ZoneId zone, Function<String, TemporalAccessor> parser) {
    this.zone = zone;
    this.parser = parser;
  }

  /** The spellings that need no format: year first, or epoch milliseconds. */
  public static TimeParser standard(ZoneId zone) {
    return new TimeParser(zone, TimeParser::parseStandard);
  }

  /** Throws {@link IllegalArgumentException} for a format that is neither a unit nor a pattern. */
  public static TimeParser withFormat(String format, ZoneId zone) {
    Integer digits = DIGITS_TO_NANOS.get(format);
    if (digits != null) {
      return new TimeParser(zone, text -> parseEpoch(text, digits));
    }
    DateTimeFormatter formatter =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(format)
            .parseDefaulting(ChronoField.ERA, 1) // Strict parsing wants an era beside yyyy.
            .toFormatter(Locale.US)
            .withResolverStyle(ResolverStyle.STRICT);
    return new TimeParser(zone, text -> parseWith(formatter, format, text));
  }

  public Instant instant(String text) {
    TemporalAccessor parsed = parser.apply(text.strip());
    if (parsed instanceof Instant instant) {
      return instant;
    }
    LocalDateTime local = (LocalDateTime) parsed;
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw new DateTimeException(
          (offsets.isEmpty() ? "does not occur" : "occurs twice")
              + " in "
              + zone
              + ", and has no offset");
    }
    return local.toInstant(offsets.get(0));
  }

  /** The clock time in the job's zone. */
  public LocalDateTime local(String text) {
    TemporalAccessor parsed = parser.apply(text.strip());
    return parsed instanceof Instant instant
        ? LocalDateTime.ofInstant(instant, zone)
        : (LocalDateTime) parsed;
  }

  private static TemporalAccessor parseStandard(String text) {
    TemporalAccessor usual = IsoTimestamp.tryParse(text);
    return usual != null ? usual : parseAnySpelling(text);
  }

  static TemporalAccessor parseAnySpelling(String text) {
    if (DATE_AND_MINUTE.matcher(text).matches()) {
      throw new DateTimeException("could be yyyyMMddHHmm or epoch milliseconds");
    }
    if (EPOCH_MILLIS.matcher(text).matches()) {
      return Instant.ofEpochMilli(Long.parseLong(text));
    }
    Matcher written = WRITTEN.matcher(text);
    if (!written.matches()) {
      throw new DateTimeException(
          FINER_THAN_NANOS.matcher(text).find()
              ? "is finer than a nanosecond"
              : "is neither a date with the year first nor epoch milliseconds after 1973");
    }
    try {
      String monthDay = written.group("monthDay");
      LocalDateTime local =
          LocalDateTime.of(
              number(written, "year"),
              monthDay == null ? number(written, "month") : Integer.parseInt(monthDay) / 100,
              monthDay == null ? number(written, "day") : Integer.parseInt(monthDay) % 100,
              number(written, "hour"),
              number(written, "minute"),
              number(written, "second"),
              Integer.parseInt(
                  (requireNonNullElse(written.group("fraction"), "") + "000000000")
                      .substring(0, 9)));
      String offset = written.group("offset");
      if (offset == null && text.endsWith("]")) {
        throw new DateTimeException("a zone needs its offset");
      }
      return offset == null
          ? local
          : local.toInstant(
              Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset));
    } catch (DateTimeException e) {
      throw new DateTimeException("is not a real date and time", e);
    }
  }

  private static int number(Matcher written, String group) {
    return Integer.parseInt(requireNonNullElse(written.group(group), "0"));
  }

  private static Instant parseEpoch(String text, int digitsToNanos) {
    try {
      BigDecimal nanos = Numbers.parse(text).scaleByPowerOfTen(digitsToNanos).stripTrailingZeros();
      // Checked first, since an exponent can stand for a billion digits.
      if (nanos.scale() > 0 || (long) nanos.precision() - nanos.scale() > MAX_DIGITS_OF_NANOS) {
        throw new ArithmeticException();
      }
      BigInteger[] seconds = nanos.toBigInteger().divideAndRemainder(BigInteger.TEN.pow(9));
      return Instant.ofEpochSecond(seconds[0].longValueExact(), seconds[1].longValueExact());
    } catch (NumberFormatException | ArithmeticException e) {
      throw new DateTimeException("is not a number that gives whole nanoseconds since 1970", e);
    }
  }

  private static TemporalAccessor parseWith(
      DateTimeFormatter formatter, String format, String text) {
    try {
      TemporalAccessor parsed = formatter.parse(text);
      if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
        return Instant.from(parsed);
      }
      // A time that is only partly known, such as hh without AM or PM, must not pass for midnight.
      boolean hasTime =
          Stream.of(ChronoField.values())
              .anyMatch(field -> field.isTimeBased() && parsed.isSupported(field));
      LocalDateTime local =
          hasTime ? LocalDateTime.from(parsed) : LocalDate.from(parsed).atStartOfDay();
      ZoneId ownZone = parsed.query(TemporalQueries.zone());
      return ownZone == null ? local : local.atZone(ownZone).toInstant();
    } catch (DateTimeException e) {
      throw new DateTimeException("does not give a whole date and time in the format " + format, e);
    }
  }
}
