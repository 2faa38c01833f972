package dev.gantry.sink.parquet;

import dev.gantry.sink.rows.ByteDictionary;
import dev.gantry.sink.rows.Column;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;

/** The values of one dictionary-encoded page, each held as its id in the column's dictionary. */
final class PageDictionaryIds {
  private int[] ids = new int[64];
  private int size;

  int size() {
    return size;
  }

  int get(int index) {
    return ids[index];
  }

  void addAll(ByteDictionary dictionary, Column column, int from, int to) {
    if (size + to - from > ids.length) {
      ids = Arrays.copyOf(ids, 2 * (size + to - from));
    }
    size = dictionary.addAll(column, from, to, ids, size);
  }

  /** The ids that occur in this page. */
  BitSet distinct(ByteDictionary dictionary) {
    long[] words = new long[dictionary.size() / Long.SIZE + 1];
    for (int i = 0; i < size; i++) {
      words[ids[i] >>> 6] |= 1L << ids[i];
    }
    return BitSet.valueOf(words);
  }

  void clear() {
    size = 0;
  }

  /**
   * As Parquet stores them: one byte for the ids' bit width, then the ids in the RLE hybrid
   * encoding.
   */
  BytesInput encoded(ByteDictionary dictionary) {
    int width = BytesUtils.getWidthFromMaxInt(Math.max(0, dictionary.size() - 1));
    return BytesInput.concat(
        BytesInput.from(new byte[] {(byte) width}), RleHybrid.encode(ids, size, width));
  }
}
