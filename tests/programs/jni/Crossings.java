import java.util.function.IntUnaryOperator;

/** For tests/bench/bench_jni.py: prints the nanoseconds that each way across JNI takes. */
public class Crossings {
  int field = 1;

  static int twice(int value) { return 2 * value; }

  static native int empty(int value);
  static native int mixed(int value, long whole, double real, Object object);
  static native int readField(Crossings object);
  static native int callBack(int value);
  static native int utfLength(String text);
  static native String newString();
  static native int sumCritical(byte[] bytes);
  static native int sumRegion(byte[] bytes);

  static void time(String name, IntUnaryOperator loop) {
    int calls = 1_000_000;
    long best = Long.MAX_VALUE;
    for (int round = 0; round < 7; round++) {
      long start = System.nanoTime();
      loop.applyAsInt(calls);
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println(name + "\t" + (double) best / calls);
  }

  public static void main(String[] args) {
    System.loadLibrary("jni_fixture");
    Crossings object = new Crossings();
    byte[] bytes = new byte[64];
    time("empty call", n -> { while (n > 0) n -= empty(1); return n; });
    time("four arguments", n -> { while (n > 0) n -= mixed(1, 2, 3, object); return n; });
    time("GetIntField", n -> { while (n > 0) n -= readField(object); return n; });
    time("CallStaticIntMethod", n -> { while (n > 0) n -= callBack(1) / 2; return n; });
    time("GetStringUTFChars", n -> { while (n > 0) n -= utfLength("sixteen letters.") / 16; return n; });
    time("NewStringUTF", n -> { while (n > 0) n -= newString().length() / 16; return n; });
    time("GetPrimitiveArrayCritical", n -> { while (n > 0) n -= sumCritical(bytes) + 1; return n; });
    time("GetByteArrayRegion", n -> { while (n > 0) n -= sumRegion(bytes) + 1; return n; });
  }
}
