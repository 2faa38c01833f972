package dev.gantry.pipeline.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Random;
import org.junit.Test;

/** Holds the shortcut to the general parser: whatever it takes, that one reads the same. */
public class IsoTimestampTest {
  private static final List<String> USUAL =
      List.of(
          "2021-03-22T17:09:36",
          "2020-02-29 00:00:00.1",
          "0001-12-31T23:59:59.123456789Z",
          "2021-03-22T17:09:36-00:30",
          "9999-10-10 10:10:10.000123+18:00");
  private static final String SPLINTERS = "0123456789-+:., TtZz[/٣";

  @Test
  public void theUsualSpellingsAreTaken() {
    for (String text : USUAL) {
      assertThat(IsoTimestamp.tryParse(text)).isEqualTo(TimeParser.parseAnySpelling(text));
    }
  }

  @Test
  public void onAnyDamageToThem() {
    Random random = new Random(1);
    int taken = 0;
    for (int round = 0; round < 50_000; round++) {
      StringBuilder text = new StringBuilder(USUAL.get(round % USUAL.size()));
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(text.length() + 1);
        int splinter = random.nextInt(SPLINTERS.length());
        text.replace(
            at,
            at + random.nextInt(2),
            random.nextInt(8) == 0 ? "" : SPLINTERS.substring(splinter, splinter + 1));
      }
      TemporalAccessor quick = IsoTimestamp.tryParse(text.toString());
      if (quick != null) {
        assertThat(quick).as("%s", text).isEqualTo(TimeParser.parseAnySpelling(text.toString()));
        taken++;
      }
    }
    assertThat(taken).isBetween(2000, 25_000);
  }
}
