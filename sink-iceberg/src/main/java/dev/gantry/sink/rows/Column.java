package dev.gantry.sink.rows;

import java.util.Arrays;

/**
 * The entries of one column: a definition and a repetition level each, and for those that are not
 * null the bytes of Parquet's plain encoding. Outside arrays and maps, entry n belongs to row n.
 */
public final class Column {
  private final FieldLayout layout;
  private final byte present;
  private final boolean repeats;
  private final int fixedLength;
  private byte[] bytes;
  private int[] starts;
  private byte[] definitions;
  private byte[] repetitions;
  private int[] firstEntries;
  private int entries;
  private int rows;

  Column(FieldLayout layout, int expectedEntries, int expectedBytes) {
    this.layout = layout;
    this.present = (byte) layout.definition();
    this.repeats = layout.repetition() > 0;
    this.fixedLength = layout.fixedLength();
    this.bytes = new byte[expectedBytes + Bytes.PADDING];
    this.starts = new int[expectedEntries + 2];
    this.definitions = new byte[expectedEntries + 1];
    this.repetitions = new byte[repeats ? expectedEntries + 1 : 0];
    this.firstEntries = new int[repeats ? expectedEntries + 1 : 0];
  }

  public void addBoolean(int repetition, boolean value) {
    int at = add(repetition, present, 1);
    bytes[at] = (byte) (value ? 1 : 0);
  }

  public void addInt(int repetition, int value) {
    int at = add(repetition, present, 4);
    Bytes.putInt(bytes, at, value);
  }

  public void addLong(int repetition, long value) {
    int at = add(repetition, present, 8);
    Bytes.putLong(bytes, at, value);
  }

  public void addBytes(int repetition, byte[] source, int from, int to) {
    int at = add(repetition, present, 4 + to - from);
    Bytes.putInt(bytes, at, to - from);
    System.arraycopy(source, from, bytes, at + 4, to - from);
  }

  /** The lowest {@link FieldLayout#fixedLength} bytes of a 128-bit number, the highest first. */
  public void addFixed(int repetition, long high, long low) {
    int at = add(repetition, present, fixedLength);
    for (int i = 0; i < fixedLength; i++) {
      bytes[at + fixedLength - 1 - i] =
          (byte) ((i < Long.BYTES ? low : high) >> (Byte.SIZE * (i % Long.BYTES)));
    }
  }

  /** Starts a row with a value from a column of the same type. */
  public void addCopy(Column other, int entry) {
    int length = other.starts[entry + 1] - other.starts[entry];
    int at = add(0, present, length);
    System.arraycopy(other.bytes, other.starts[entry], bytes, at, length);
  }

  void addAbsent(int repetition, int definition) {
    add(repetition, (byte) definition, 0);
  }

  public FieldLayout layout() {
    return layout;
  }

  public int entries() {
    return entries;
  }

  /** Past the last row, it is the number of entries. */
  public int firstEntryOf(int row) {
    return !repeats ? Math.min(row, entries) : row < rows ? firstEntries[row] : entries;
  }

  public boolean isNull(int entry) {
    return definitions[entry] != present;
  }

  public byte[] bytes() {
    return bytes;
  }

  /** Where the entry starts in {@link #bytes}, which is where the one before it ends. */
  public int start(int entry) {
    return starts[entry];
  }

  public byte[] definitions() {
    return definitions;
  }

  public byte[] repetitions() {
    return repetitions;
  }

  public boolean areEqual(int entry, int other) {
    return hasSameBytes(entry, this, other);
  }

  public boolean hasSameBytes(int entry, Column other, int otherEntry) {
    return Arrays.equals(
        bytes,
        starts[entry],
        starts[entry + 1],
        other.bytes,
        other.starts[otherEntry],
        other.starts[otherEntry + 1]);
  }

  void keepRows(int count) {
    entries = firstEntryOf(count);
    rows = Math.min(rows, count);
  }

  /** Gives where the entry's bytes go. It may replace the array. */
  private int add(int repetition, byte definition, int length) {
    int start = starts[entries];
    if (entries == definitions.length || start + length + Bytes.PADDING > bytes.length) {
      grow(start + length);
    }
    if (repeats) {
      repetitions[entries] = (byte) repetition;
      if (repetition == 0) {
        firstEntries[rows++] = entries;
      }
    }
    definitions[entries] = definition;
    starts[++entries] = start + length;
    return start;
  }

  private void grow(int size) {
    bytes = Bytes.withRoom(bytes, size);
    if (entries == definitions.length) {
      starts = Arrays.copyOf(starts, 2 * entries + 1);
      definitions = Arrays.copyOf(definitions, 2 * entries);
      repetitions = Arrays.copyOf(repetitions, repeats ? 2 * entries : 0);
      firstEntries = Arrays.copyOf(firstEntries, repeats ? 2 * entries : 0);
    }
  }
}
