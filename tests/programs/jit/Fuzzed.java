import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** What the programs of {@link Generator} share. With a first seed and a count, prints a checksum for each. */
public abstract class Fuzzed {
  interface Mixer {
    int mix(int x);

    default int twice(int x) {
      return mix(mix(x));
    }
  }

  interface Tagged {}

  static class Cell implements Mixer {
    int value;
    byte small;
    char letter;
    volatile int visible;
    long wide;
    float single;
    double real;
    Cell next = shared;

    Cell() {}

    Cell(int value, Cell next) {
      this.value = value;
      this.next = next;
    }

    @Override
    public int mix(int x) {
      return x * 31 + value;
    }
  }

  static class Left extends Cell implements Tagged {
    @Override
    public synchronized int mix(int x) {
      return value += x;
    }
  }

  static final class Right extends Cell {
    @Override
    public int mix(int x) {
      return 1000 / (x & 63);
    }
  }

  static final int ROUNDS = 70;
  static final String TEXT = "the quick brown fox";
  static Cell shared;
  static int counter;

  int round;
  int salt;
  long sum;
  final int[] ints = new int[17];
  final int[] moreInts = Arrays.copyOf(TEXT.chars().toArray(), 17);
  final float[] floats = new float[17];
  final byte[] bytes = new byte[18];
  final char[] chars = new char[20];
  final long[] longs = new long[17];
  final double[] doubles = new double[17];
  final Cell[] cells = {new Cell(), new Left(), new Right(), null};
  final Object[] objects = {cells[0], cells[1], cells[0], cells[0]};

  /** Calls each of the program's methods once. */
  abstract void step();

  /** More kinds of cell appear as the rounds go by, so that compiled code meets surprises. */
  Cell pick(int n) {
    return cells[(n & 0xff) % (round < 25 ? 1 : round < 40 ? 2 : round < 60 ? 3 : 4)];
  }

  static boolean isOdd(int n) {
    return n % 2 != 0;
  }

  static IntUnaryOperator adder(int amount) {
    return x -> x + amount;
  }

  static int apply(IntUnaryOperator operator, int x) {
    return operator.applyAsInt(x);
  }

  void note(long value) {
    sum = (sum ^ value) * 0x100000001b3L + (sum >>> 29);
  }

  void note(double value) {
    note(Double.doubleToLongBits(value));
  }

  void note(int[] array) {
    note(Arrays.hashCode(array));
  }

  void note(Cell cell) {
    if (cell == null) return;
    note(cell.value + cell.small + cell.letter + cell.visible + cell.wide);
    note(cell.single + cell.real);
  }

  /** The line shows that the right instruction threw, in the right frame. */
  void note(RuntimeException e) {
    note(e.getClass().getName().hashCode());
    for (StackTraceElement frame : e.getStackTrace()) {
      if (!frame.getClassName().equals(getClass().getName())) continue;
      note(frame.getLineNumber());
    }
  }

  long run() {
    for (round = 0; round < ROUNDS; round++) {
      salt = (int) (sum >>> 20) * 69069 + round;
      if (shared == null) shared = new Cell();
      if (round == 65) objects[3] = TEXT;
      ints[round % 17] += salt;
      longs[round % 17] ^= sum;
      bytes[round % 17] += salt;
      doubles[round % 17] = floats[round % 16] = salt % 100;
      step();
      if (Thread.holdsLock(this) || Thread.holdsLock(cells[0])) throw new AssertionError("a lock is still held");
    }
    note(counter + Arrays.hashCode(bytes) + Arrays.hashCode(chars) + Arrays.hashCode(longs) + Arrays.hashCode(doubles));
    note(ints);
    note(Arrays.hashCode(floats) + Arrays.hashCode(moreInts));
    for (Cell cell : cells) note(cell);
    return sum;
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    int first = Integer.parseInt(args[0]);
    for (int seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
      shared = null;
      shared = new Cell();
      shared.next = shared;
      counter = 0;
      Fuzzed program = (Fuzzed) Class.forName("Fuzzed" + seed).getDeclaredConstructor().newInstance();
      System.out.println(seed + " " + program.run());
    }
  }
}
