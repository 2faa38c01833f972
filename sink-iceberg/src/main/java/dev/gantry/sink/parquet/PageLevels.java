package dev.gantry.sink.parquet;

import dev.gantry.sink.rows.Bytes;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;

/** A page's definition levels, or its repetition levels. */
final class PageLevels {
  private final int greatest;
  private byte[] levels = new byte[0];
  private int size;

  PageLevels(int greatest) {
    this.greatest = greatest;
  }

  int size() {
    return size;
  }

  void addAll(byte[] source, int from, int to) {
    if (greatest > 0) {
      levels = Bytes.withRoom(levels, size + to - from);
      System.arraycopy(source, from, levels, size, to - from);
    }
    size += to - from;
  }

  int countBelowGreatest() {
    return greatest == 0 ? 0 : Bytes.countBelow(levels, size, greatest);
  }

  void clear() {
    size = 0;
  }

  @SuppressWarnings("deprecation") // Version-1 pages say BIT_PACKED where they store no levels.
  Encoding encoding() {
    return greatest == 0 ? Encoding.BIT_PACKED : Encoding.RLE;
  }

  /**
   * As Parquet stores them: a four-byte length, then the levels in the RLE hybrid encoding. Levels
   * that can only be 0 are not stored.
   */
  BytesInput encoded() {
    if (greatest == 0) {
      return BytesInput.empty();
    }
    int width = BytesUtils.getWidthFromMaxInt(greatest);
    BytesInput runs =
        Bytes.areAllSame(levels, size)
            ? RleHybrid.encodeRun(levels[0], size)
            : RleHybrid.encode(asInts(), size, width);
    return BytesInput.concat(BytesInput.fromInt(Math.toIntExact(runs.size())), runs);
  }

  private int[] asInts() {
    int[] numbers = new int[size];
    for (int i = 0; i < size; i++) {
      numbers[i] = levels[i];
    }
    return numbers;
  }
}
