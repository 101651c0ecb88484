import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Exercises JNI through tests/e2e/jni/native/natives.c, and prints what comes back. */
public class Natives {
  interface Greeter {
    default String greet() { return "default"; }
  }

  static class Base implements Greeter {
    String name() { return "base"; }
  }

  static class Derived extends Base {
    final String made;

    Derived(int number, double fraction) { made = number + "/" + fraction; }

    @Override
    String name() { return "derived " + made; }
  }

  boolean z;
  byte b;
  char c;
  short s;
  int i;
  volatile long j;
  float f;
  double d;
  Object o;
  static long counter = 41;

  static String describe(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
    return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + o;
  }

  static void fail() { throw new IllegalStateException("from Java"); }

  static int descend(int depth) { return depth == 0 ? 0 : 1 + recurse(depth - 1); }

  static void onAttachedThread() {
    System.out.println(Thread.currentThread().getName() + " " + Thread.currentThread().isDaemon());
  }

  static native String spill(byte b, double d1, short s, float f1, char c, double d2, int i, float f2, long j,
      double d3, String text, float f3, boolean z, double d4, Object none, float f4, int last, double d5, float f5);
  static native boolean dirtyBoolean();
  static native byte narrowByte(int value);
  static native char narrowChar(int value);
  static native float half(float value);
  static native int overloaded(int value);
  static native int overloaded(String[] values);
  static native int with_underscore_\u00e9();
  static native int registered();
  static native void unregister();
  static native void missing(int[][] grid, String text);
  native void writeFields();
  native String readFields();
  static native String callForms();
  static native String dispatch(Class<?> base, Class<?> derived);
  static native String strings(String text);
  static native void arrays(int[] ints, double[] doubles, byte[] critical);
  static native Object misuse(int which);
  static native int churn(int rounds);
  static native String references();
  static native ByteBuffer wrap(ByteBuffer direct, ByteBuffer heap);
  static native Object[] reflect(Method method, Field field);
  static native boolean lockAndCheck(Object lock);
  static native int recurse(int depth);
  static native void attachThreads();
  static native void crash();

  static void show(String what, Callable<Object> action) {
    try {
      System.out.println(what + ": " + action.call());
    } catch (Throwable thrown) {
      System.out.println(what + " threw " + thrown);
    }
  }

  static void showArrays() {
    int[] ints = {1, 2, 3, 4};
    double[] doubles = {0.5, 1.5};
    byte[] critical = {1, 2, 3};
    arrays(ints, doubles, critical);
    System.out.println(Arrays.toString(ints) + Arrays.toString(doubles) + Arrays.toString(critical));
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("jni_fixture");
    if (args.length > 0 && args[0].equals("crash")) crash();
    int rounds = Integer.parseInt(args[0]);

    show("spill", () -> spill((byte) -1, 1.5, (short) -2, 2.5f, '\uffff', 3.5, -4, 4.5f, 1L << 40, 5.5, "text", 6.5f,
        true, 7.5, null, 8.5f, 9, 9.5, 10.5f));
    show("results", () -> (dirtyBoolean() == true) + " " + narrowByte(0x1ff) + " " + (int) narrowChar(-1) + " " + half(3));
    show("names", () -> overloaded(1) + " " + overloaded(new String[5]) + " " + with_underscore_\u00e9());
    show("missing", () -> { missing(null, null); return null; });
    Natives fields = new Natives();
    fields.writeFields();
    show("fields", () -> describe(fields.z, fields.b, fields.c, fields.s, fields.i, fields.j, fields.f, fields.d, fields.o));
    show("read back", () -> fields.readFields() + " " + counter);
    show("calls", Natives::callForms);
    show("dispatch", () -> dispatch(Base.class, Derived.class));
    show("Latin-1", () -> strings("caf\u00e9\0x"));
    show("UTF-16", () -> strings("a\u20ac\ud83d\ude00"));
    showArrays();
    for (int which = 0; which < 13; which++) {
      int chosen = which;
      show("misuse " + which, () -> misuse(chosen));
    }
    show("churn", () -> churn(rounds));
    show("references", Natives::references);
    ByteBuffer direct = ByteBuffer.allocateDirect(8).put(2, (byte) 7);
    show("buffers", () -> wrap(direct, ByteBuffer.allocate(1)) + " " + wrap(direct, ByteBuffer.allocate(1)).get(0));
    show("reflection", () -> Arrays.toString(reflect(Object.class.getMethod("toString"), Natives.class.getDeclaredField("j"))));
    show("monitor", () -> lockAndCheck(fields) + " " + Thread.holdsLock(fields));
    show("recursion", () -> descend(100));
    show("overflow", () -> descend(-1));
    attachThreads();
    show("registered", Natives::registered);
    unregister();
    show("unregistered", Natives::registered);
  }
}
