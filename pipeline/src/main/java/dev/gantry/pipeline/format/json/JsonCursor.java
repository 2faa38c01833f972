package dev.gantry.pipeline.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gantry.sink.rows.Bytes;
import java.util.HexFormat;
import java.util.stream.LongStream;

/**
 * Reads strict JSON from UTF-8 bytes. It accepts less than Jackson does, and leaves the rest to
 * Jackson.
 */
final class JsonCursor {
  static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(19).toArray();

  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final int MAX_DIGITS = 18;
  private static final int MAX_NUMBER_LENGTH = 60;
  private static final int MAX_KEY_BYTES = 1000;
  private static final int MAX_SKIPPED_DEPTH = 100;

  /** The last string or number read is {@code text[textStart, textEnd)}. */
  byte[] text = new byte[0];

  int textStart;
  int textEnd;

  /**
   * The last number, if {@link #number} said that it is plain: its digits, sign and decimal places.
   */
  long digits;

  boolean negative;
  int places;

  private byte[] in = new byte[0];
  private byte[] unescaped = new byte[0];
  private int at;
  private int end;

  /** The array needs {@link Bytes#PADDING}. */
  void reset(byte[] bytes, int from, int to) {
    in = bytes;
    at = from;
    end = to;
  }

  /** The next byte that is not white space; 0 at the end. */
  byte peek() {
    return at < end && in[at] > ' ' ? in[at] : peekPastSpace();
  }

  private byte peekPastSpace() {
    for (; at < end; at++) {
      byte next = in[at];
      if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t')) {
        return next;
      }
    }
    return 0;
  }

  boolean atEnd() {
    return peek() == 0 && at == end;
  }

  boolean take(char mark) {
    boolean found = peek() == mark;
    at += found ? 1 : 0;
    return found;
  }

  void expect(char mark) throws FallBackToJackson {
    FallBackToJackson.unless(take(mark));
  }

  /** After a member or an item: whether another follows, or else the closing mark. */
  boolean hasMore(char closing) throws FallBackToJackson {
    byte next = peek();
    FallBackToJackson.unless(next == ',' || next == closing);
    at++;
    return next == ',';
  }

  boolean take(BytePattern word) {
    peek();
    boolean found = word.length() <= end - at && word.isAt(in, at);
    at += found ? word.length() : 0;
    return found;
  }

  /** The four bytes after the next one, which may lie past the end. */
  int firstLetters() {
    return Bytes.intAt(in, at + 1);
  }

  /** After the string that is a key. */
  void endKey() throws FallBackToJackson {
    FallBackToJackson.unless(textEnd - textStart <= MAX_KEY_BYTES);
    expect(':');
  }

  void string() throws FallBackToJackson {
    expect('"');
    textStart = at;
    skipPlainText();
    text = in;
    textEnd = at;
    if (in[at] == '\\') {
      unescape();
    }
    at++;
  }

  /** Whether the number is plain: no exponent, and digits that fit a long. */
  boolean number() throws FallBackToJackson {
    peek();
    text = in;
    textStart = at;
    negative = takeHere('-');
    digits = 0;
    int whole = takeHere('0') ? 1 : readDigits();
    places = takeHere('.') ? readDigits() : 0;
    boolean plain = whole + places <= MAX_DIGITS;
    if (takeHere('e') || takeHere('E')) {
      at += in[at] == '+' || in[at] == '-' ? 1 : 0;
      readDigits();
      plain = false;
    }
    textEnd = at;
    FallBackToJackson.unless(at - textStart <= MAX_NUMBER_LENGTH);
    return plain;
  }

  String textAsString() {
    return new String(text, textStart, textEnd - textStart, UTF_8);
  }

  void skipValue(int depth) throws FallBackToJackson {
    FallBackToJackson.unless(depth < MAX_SKIPPED_DEPTH);
    byte first = peek();
    if (first == '"') {
      string();
    } else if (first == '{' || first == '[') {
      at++;
      char closing = first == '{' ? '}' : ']';
      for (boolean more = !take(closing); more; more = hasMore(closing)) {
        if (first == '{') {
          string();
          endKey();
        }
        skipValue(depth + 1);
      }
    } else if (!take(BytePattern.NULL) && !take(BytePattern.TRUE) && !take(BytePattern.FALSE)) {
      number();
    }
  }

  private boolean takeHere(char mark) {
    boolean found = at < end && in[at] == mark;
    at += found ? 1 : 0;
    return found;
  }

  /** Appends to {@link #digits}, and returns how many digits there were. */
  private int readDigits() throws FallBackToJackson {
    int start = at;
    int next = start;
    long value = digits;
    for (; next < end && in[next] >= '0' && in[next] <= '9'; next++) {
      value = 10 * value + in[next] - '0';
    }
    digits = value;
    at = next;
    FallBackToJackson.unless(at > start);
    return at - start;
  }

  /** Moves to the next quote or backslash, eight bytes at a time. */
  private void skipPlainText() throws FallBackToJackson {
    int next = at;
    while (next < end) {
      long word = Bytes.longAt(in, next);
      // A high bit marks the first quote, backslash, control character or byte above ASCII.
      long marks =
          (word
                  | ((word ^ ONES * '"') - ONES)
                  | ((word ^ ONES * '\\') - ONES)
                  | (word - ONES * ' '))
              & HIGH_BITS;
      next += Long.numberOfTrailingZeros(marks) >>> 3;
      if (marks != 0 && next < end) {
        if (in[next] == '"' || in[next] == '\\') {
          at = next;
          return;
        }
        next += lengthOfCharacter(Bytes.intAt(in, next));
      }
    }
    throw new FallBackToJackson();
  }

  /** For well-formed UTF-8 above ASCII, whose first byte is the lowest of the four. */
  private static int lengthOfCharacter(int bytes) throws FallBackToJackson {
    if ((bytes & 0xC0C0F0) == 0x8080E0) {
      int top = (bytes & 0x0F) << 6 | (bytes >> 8 & 0x3F);
      FallBackToJackson.unless(
          top >= 0x20 && (top < 0x360 || top >= 0x380)); // Not overlong, and no surrogate.
      return 3;
    }
    if ((bytes & 0xC0E0) == 0x80C0) {
      FallBackToJackson.unless((bytes & 0x1E) != 0);
      return 2;
    }
    int plane = (bytes & 0x07) << 2 | (bytes >> 12 & 0x03);
    FallBackToJackson.unless((bytes & 0xC0C0C0F8) == 0x808080F0 && plane >= 1 && plane <= 16);
    return 4;
  }

  private void unescape() throws FallBackToJackson {
    unescaped = Bytes.withRoom(unescaped, end - textStart);
    int size = 0;
    for (int from = textStart; ; skipPlainText()) {
      System.arraycopy(in, from, unescaped, size, at - from);
      size += at - from;
      if (in[at] == '"') {
        break;
      }
      int character = escape();
      if (Character.isSurrogate((char) character)) {
        char low = (char) escape();
        FallBackToJackson.unless(Character.isSurrogatePair((char) character, low));
        character = Character.toCodePoint((char) character, low);
      }
      size = putUtf8(character, size);
      from = at;
    }
    text = unescaped;
    textStart = 0;
    textEnd = size;
  }

  private int escape() throws FallBackToJackson {
    FallBackToJackson.unless(at + 2 <= end && in[at] == '\\');
    int simple = "\"\\/bfnrt".indexOf(in[at + 1]);
    at += 2;
    if (simple >= 0) {
      return "\"\\/\b\f\n\r\t".charAt(simple);
    }
    FallBackToJackson.unless(in[at - 1] == 'u' && at + 4 <= end);
    int unit = 0;
    for (int last = at + 4; at < last; at++) {
      FallBackToJackson.unless(HexFormat.isHexDigit(in[at]));
      unit = unit << 4 | HexFormat.fromHexDigit(in[at]);
    }
    return unit;
  }

  private int putUtf8(int character, int start) {
    int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    unescaped[start] = (byte) (more == 0 ? character : 0xFF80 >> more | character >> (6 * more));
    for (int i = 1; i <= more; i++) {
      unescaped[start + i] = (byte) (0x80 | ((character >> (6 * (more - i))) & 0x3F));
    }
    return start + more + 1;
  }
}
