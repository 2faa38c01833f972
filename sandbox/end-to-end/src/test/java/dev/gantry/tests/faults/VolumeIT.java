package dev.gantry.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gantry.sink.table.FileRows;
import dev.gantry.tests.support.Scenario;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.Rule;
import org.junit.Test;

/** Four days of road-camera records, at five a second. */
public class VolumeIT {
  @Rule public final Scenario scenario = new Scenario();

  @Test
  public void fourDaysLandExactlyInTheirPartitions() throws Exception {
    scenario.environment.put("JAVA_OPTS", "-Xmx1g -Duser.timezone=America/Lima");
    scenario.edit("500ms", "5s");
    scenario.generate("-e merge -r 1728000 --from 2021-03-22 --step 0.2 --seed 1").exits(0);

    assertThat(scenario.catchUp().out())
        .contains("1,728,000 rows committed, 0 dead letters, lag 0");

    scenario.assertExact();
    Map<String, Long> rowsByPartition = new HashMap<>();
    int timestamp = scenario.table().schema().findField("snapshotTimestamp").fieldId();
    for (FileScanTask task : FileRows.plan(scenario.table().newScan().includeColumnStats())) {
      String date = task.file().partition().get(0, String.class);
      rowsByPartition.merge(date, task.file().recordCount(), Long::sum);
      assertThat(dateInShanghai(task.file().lowerBounds().get(timestamp))).isEqualTo(date);
      assertThat(dateInShanghai(task.file().upperBounds().get(timestamp))).isEqualTo(date);
    }
    assertThat(rowsByPartition)
        .isEqualTo(
            Map.of(
                "20210322",
                432_000L,
                "20210323",
                432_000L,
                "20210324",
                432_000L,
                "20210325",
                432_000L));
  }

  private static String dateInShanghai(ByteBuffer bound) {
    long millis = Conversions.<Long>fromByteBuffer(Types.LongType.get(), bound);
    return LocalDate.ofInstant(Instant.ofEpochMilli(millis), ZoneId.of("Asia/Shanghai"))
        .format(DateTimeFormatter.BASIC_ISO_DATE);
  }
}
