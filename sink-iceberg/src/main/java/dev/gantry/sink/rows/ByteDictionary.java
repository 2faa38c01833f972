package dev.gantry.sink.rows;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** Numbers distinct byte strings from 0. The arrays that it is given need {@link Bytes#PADDING}. */
public final class ByteDictionary {
  private static final int FITS_THE_CACHE = 4096;

  /** Random, so that no producer can make its values collide. */
  private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;

  /**
   * The hash table. A slot has the hash in its high 32 bits and the id plus one in its low 32 bits,
   * so that 0 means free.
   */
  private long[] slots = new long[64];

  private byte[] bytes = new byte[256];
  private int[] starts = new int[33];
  private int size;

  @SuppressWarnings("unused") // Keeps the compiler from dropping the loads.
  private int prefetched;

  public long heldBytes() {
    return (long) Long.BYTES * slots.length + bytes.length + (long) Integer.BYTES * starts.length;
  }

  public int size() {
    return size;
  }

  /** The id, or a negative number if these bytes were never added. */
  public int find(byte[] source, int from, int to) {
    return (int) slots[slotOf(hash(source, from, to), source, from, to)] - 1;
  }

  public int add(byte[] source, int from, int to) {
    return add(hash(source, from, to), source, from, to);
  }

  /**
   * Adds the entries {@code [from, to)} that are not null, puts their ids in {@code ids} from
   * {@code at}, and gives where those end.
   */
  public int addAll(Column column, int from, int to, int[] ids, int at) {

    byte[] source = column.bytes();
    int end = at;
    for (int entry = from; entry < to; entry++) {
      if (!column.isNull(entry)) {
        ids[end++] = hash(source, column.start(entry), column.start(entry + 1));
      }
    }
    if (size > FITS_THE_CACHE) {
      prefetch(ids, at, end);
    }
    for (int entry = from, next = at; entry < to; entry++) {
      if (!column.isNull(entry)) {
        ids[next] = add(ids[next], source, column.start(entry), column.start(entry + 1));
        next++;
      }
    }
    return end;
  }

  /** Loads what the look-ups will need. With no branch between them, the cache misses overlap. */
  private void prefetch(int[] hashes, int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      sum += bytes[starts[Math.max(0, (int) slots[hashes[i] & (slots.length - 1)] - 1)]];
    }
    prefetched = sum;
  }

  private int add(int hash, byte[] source, int from, int to) {
    int slot = slotOf(hash, source, from, to);
    return slots[slot] != 0 ? (int) slots[slot] - 1 : insert(slot, hash, source, from, to);
  }

  /** Every entry, one after another. */
  public byte[] bytes() {
    return bytes;
  }

  /** Where the entry starts in {@link #bytes}, which is where the one before it ends. */
  public int start(int id) {
    return starts[id];
  }

  private int insert(int slot, int hash, byte[] source, int from, int to) {
    int start = starts[size];
    bytes = Bytes.withRoom(bytes, start + to - from);
    System.arraycopy(source, from, bytes, start, to - from);
    starts[++size] = start + to - from;
    slots[slot] = (long) hash << 32 | size;
    if (2 * size == slots.length) {
      grow();
    }
    return size - 1;
  }

  private int slotOf(int hash, byte[] source, int from, int to) {
    int mask = slots.length - 1;
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      long entry = slots[slot];
      if (entry == 0
          || ((int) (entry >>> 32) == hash && holds((int) entry - 1, source, from, to))) {
        return slot;
      }
    }
  }

  private boolean holds(int id, byte[] source, int from, int to) {
    int own = starts[id];
    if (starts[id + 1] - own != to - from) {
      return false;
    }
    long difference = 0;
    int at = from;
    for (; at + 8 <= to; at += 8, own += 8) {
      difference |= Bytes.longAt(source, at) ^ Bytes.longAt(bytes, own);
    }
    return (difference
            | Bytes.lowBytes(Bytes.longAt(source, at) ^ Bytes.longAt(bytes, own), to - at))
        == 0;
  }

  private int hash(byte[] source, int from, int to) {
    long hash = (long) to - from;
    int at = from;
    for (; at + 8 <= to; at += 8) {
      hash = mix(hash ^ Bytes.longAt(source, at));
    }
    return (int)
        ((mix(hash ^ Bytes.lowBytes(Bytes.longAt(source, at), to - at)) * 0x9E3779B97F4A7C15L)
            >>> 32);
  }

  private long mix(long word) {
    return word * multiplier ^ Math.multiplyHigh(word, multiplier);
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    starts = Arrays.copyOf(starts, old.length + 1);
    for (long entry : old) {
      int slot = (int) (entry >>> 32);
      while (entry != 0 && slots[slot & (slots.length - 1)] != 0) {
        slot++;
      }
      slots[slot & (slots.length - 1)] |= entry;
    }
  }
}
