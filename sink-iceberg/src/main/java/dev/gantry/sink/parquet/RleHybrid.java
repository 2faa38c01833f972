package dev.gantry.sink.parquet;

import dev.gantry.sink.rows.Bytes;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;

/**
 * Parquet's encoding of levels and dictionary ids: runs of one number, and between them groups of
 * eight that are packed into bits. Parquet's own encoder takes one number at a time.
 */
final class RleHybrid {
  private static final int GROUP = 8;

  /** As many as Parquet's own encoder puts behind one header. */
  private static final int MOST_PACKED = 63 * GROUP;

  private static final int LONGEST_HEADER = 5;

  private final int[] numbers;
  private final int width;
  private final byte[] out;
  private int size;

  private RleHybrid(int[] numbers, int count, int width) {
    this.numbers = numbers;
    this.width = width;
    this.out = new byte[(count / GROUP + 1) * (width + LONGEST_HEADER) + Bytes.PADDING];
  }

  /** Encodes the first {@code count} numbers, which each fit in {@code bitWidth} bits. */
  static BytesInput encode(int[] numbers, int count, int bitWidth) {
    RleHybrid encoder = new RleHybrid(numbers, count, bitWidth);
    int written = 0;
    for (int at = 0; at + GROUP <= count; ) {
      if (startsRun(numbers, at)) {
        int same = Arrays.mismatch(numbers, at, count - 1, numbers, at + 1, count);
        encoder.pack(written, at);
        written = same < 0 ? count : at + same + 1;
        encoder.repeat(numbers[at], written - at);
        at = written;
      } else {
        at += GROUP;
      }
    }
    encoder.pack(written, count);
    return BytesInput.from(encoder.out, 0, encoder.size);
  }

  /** The same for one level that repeats. */
  static BytesInput encodeRun(byte level, int count) {
    RleHybrid encoder = new RleHybrid(new int[0], 0, Byte.SIZE);
    encoder.repeat(level, count);
    return BytesInput.from(encoder.out, 0, encoder.size);
  }

  private static boolean startsRun(int[] numbers, int at) {
    int difference = 0;
    for (int i = 1; i < GROUP; i++) {
      difference |= numbers[at] ^ numbers[at + i];
    }
    return difference == 0;
  }

  private void repeat(int number, int times) {
    header(times << 1);
    Bytes.putInt(out, size, number);
    size += (width + Byte.SIZE - 1) / Byte.SIZE;
  }

  /** Only the page's last group may be short. Zeros fill it up. */
  private void pack(int from, int to) {
    for (int start = from; start < to; start += MOST_PACKED) {
      int end = Math.min(to, start + MOST_PACKED);
      int groups = (end - start + GROUP - 1) / GROUP;
      header(groups << 1 | 1);
      long pending = 0;
      int bits = 0;
      for (int i = start, at = size; i < end; i++) {
        pending |= (long) numbers[i] << bits;
        bits += width;
        Bytes.putLong(out, at, pending);
        at += bits >>> 3;
        pending >>>= bits & ~7;
        bits &= 7;
      }
      size += groups * width;
    }
  }

  private void header(int number) {
    int rest = number;
    for (; rest >= 0x80; rest >>>= 7) {
      out[size++] = (byte) (rest | 0x80);
    }
    out[size++] = (byte) rest;
  }
}
