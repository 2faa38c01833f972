package dev.gantry.sink.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.junit.Test;

/** Holds the encoder to Parquet's own decoder. */
public class RleHybridTest {
  @Test
  public void anyMixOfRunsAtAnyWidthIsReadBack() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 3000; round++) {
      int width = round % Integer.SIZE;
      int longestRun = List.of(1, 9, 20, 3000).get(random.nextInt(4));
      int count = random.nextInt(round % 3 == 0 ? 20 : 2000);
      // The array goes on past the count, as a page's buffer does.
      int[] numbers =
          IntStream.generate(() -> (int) random.nextLong(1L << width))
              .flatMap(n -> IntStream.generate(() -> n).limit(1 + random.nextInt(longestRun)))
              .limit(count + 10)
              .toArray();

      assertThat(decode(RleHybrid.encode(numbers, count, width), count, width))
          .as("round %d", round)
          .isEqualTo(Arrays.copyOf(numbers, count));
    }
  }

  @Test
  public void aRunTakesAHeaderAndOneNumber() throws IOException {
    int[] fives = IntStream.generate(() -> 5).limit(20_000).toArray();

    for (BytesInput run :
        List.of(RleHybrid.encode(fives, fives.length, 3), RleHybrid.encodeRun((byte) 5, 20_000))) {
      assertThat(run.size()).isEqualTo(4);
      assertThat(decode(run, fives.length, 3)).isEqualTo(fives);
    }
  }

  private static int[] decode(BytesInput encoded, int count, int width) throws IOException {
    InputStream in = encoded.toInputStream();
    RunLengthBitPackingHybridDecoder decoder = new RunLengthBitPackingHybridDecoder(width, in);
    int[] numbers = new int[count];
    for (int i = 0; i < count; i++) {
      numbers[i] = decoder.readInt();
    }
    assertThat(in.available()).as("bytes left over").isZero();
    return numbers;
  }
}
