// skip: newest JDK, because it has no Thread.stop
// options: -Xss512k
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;
import sun.misc.Unsafe;

/** Breaks, while it runs, each thing that compiled code may have assumed. */
public class Deoptimizing {
  static final int HOT = 20_000;

  static class Base {
    int step() {
      return 1;
    }
  }

  static class Late extends Base {
    @Override
    int step() {
      return 1000;
    }
  }

  static Base current = new Base();

  static void loadLate() {
    try {
      current = (Base) Class.forName("Deoptimizing$Late").getDeclaredConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static long newSubclass() {
    Runnable[] actions = {() -> {}, Thread::onSpinWait, () -> current.hashCode(), Deoptimizing::loadLate};
    long sum = 0;
    for (int i = 0; i < HOT; i++) {
      actions[i % 3 + (i + 1) / (HOT - 9) * (3 - i % 3)].run();
      sum += current.step();
    }
    return sum;
  }

  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
  static final MethodHandle INVOKER = SITE.dynamicInvoker();

  static long newTarget() throws Throwable {
    long sum = 0;
    for (int i = 0; i < 5 * HOT; i++) {
      if (i % HOT == HOT - 1) SITE.setTarget(MethodHandles.constant(int.class, i));
      sum += (int) INVOKER.invokeExact();
    }
    return sum;
  }

  static final class Pair {
    byte small;
    double real;
    Pair inner;
    int[] numbers;

    @Override
    public String toString() {
      return small + " " + real + " " + inner + " " + (numbers == null ? "" : numbers[1]);
    }
  }

  static String lateEscape(int i, Object lock) {
    Pair outer = new Pair(), inner = new Pair();
    outer.inner = inner;
    inner.numbers = new int[] {1, i};
    synchronized (outer) {
      synchronized (lock) {
        synchronized (inner) {
          outer.small += i;
          inner.real = i / 4.0;
          if (i < HOT) return null;
          return outer + " " + Thread.holdsLock(outer) + Thread.holdsLock(lock) + Thread.holdsLock(inner);
        }
      }
    }
  }

  static synchronized long loopUnderLocks(Object lock) {
    long sum = 0;
    synchronized (lock) {
      for (int i = 0; i < 5 * HOT; i++) sum += i == 4 * HOT && Thread.holdsLock(lock) ? HOT : i & 3;
    }
    return sum;
  }

  static final class Broken {
    static int value = 1 / Integer.parseInt("0");
  }

  /** Leaves compiled code again and again, which must not use up the stack. */
  static int endlessTraps() {
    int failures = 0;
    for (int i = 0; i < 10 * HOT; i++) {
      try {
        if (i % 100 == 99) failures += Broken.value;
      } catch (LinkageError e) {
        failures++;
      }
    }
    return failures;
  }

  static double manyArguments(int a, long b, float c, double d, Object e, int f, long g, float h, double i, String j) {
    if (a == HOT) return e.toString().length() + j.length() + h + i;
    return a + b + c + d + f + g + h + i;
  }

  static long overrun(int[] array, int from, int to, int step) {
    long sum = 0;
    try {
      for (int i = from; i <= to; i += step) sum += array[i];
    } catch (ArrayIndexOutOfBoundsException e) {
      return -sum;
    }
    return sum;
  }

  public static class Plugin implements IntUnaryOperator {
    @Override
    public int applyAsInt(int x) {
      return x + 3;
    }
  }

  static int apply(IntUnaryOperator operator) {
    int x = 0;
    for (int i = 0; i < HOT; i++) x = operator.applyAsInt(x);
    return x;
  }

  static WeakReference<ClassLoader> runPlugin() throws Exception {
    byte[] bytes;
    try (InputStream in = Deoptimizing.class.getResourceAsStream("Deoptimizing$Plugin.class")) {
      bytes = in.readAllBytes();
    }
    var loader = new ClassLoader(null) {
      final Class<?> plugin = defineClass(null, bytes, 0, bytes.length);
    };
    System.out.println(apply((IntUnaryOperator) loader.plugin.getConstructor().newInstance()));
    return new WeakReference<>(loader);
  }

  static final class Holder {
    static final int[] TABLE = {7};
  }

  static int readTable() {
    return Holder.TABLE[0];
  }

  /** Compiled code may go on seeing the old array, but must not be left with none. */
  static boolean overwrittenConstant() throws ReflectiveOperationException {
    int sum = 0;
    for (int i = 0; i < HOT; i++) sum += readTable();
    Field instance = Unsafe.class.getDeclaredField("theUnsafe"), table = Holder.class.getDeclaredField("TABLE");
    instance.setAccessible(true);
    Unsafe unsafe = (Unsafe) instance.get(null);
    unsafe.putObject(unsafe.staticFieldBase(table), unsafe.staticFieldOffset(table), new int[] {7});
    System.gc();
    return sum + readTable() == 7 * (HOT + 1);
  }

  static int readMapped(ByteBuffer buffer) {
    int sum = 0;
    for (int i = 0; i < HOT; i++) sum += buffer.get(i);
    return sum;
  }

  static String truncatedMapping() throws IOException, InterruptedException {
    Path path = Files.createTempFile("mapped", null);
    try (FileChannel file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE)) {
      ByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, HOT);
      for (int i = 0; i < 5; i++) readMapped(buffer);
      file.truncate(0);
      readMapped(buffer);
      Thread.sleep(1); // HotSpot throws late.
      return "no error";
    } catch (InternalError e) {
      return "InternalError";
    }
  }

  static int spins;

  @SuppressWarnings("deprecation")
  static void stopInLoop() throws InterruptedException {
    CountDownLatch warm = new CountDownLatch(1);
    Thread spinner = new Thread(() -> {
      try {
        while (true) {
          if (spins++ == 10 * HOT) warm.countDown();
        }
      } catch (ThreadDeath death) {
        System.out.println("stopped");
      }
    });
    spinner.start();
    warm.await();
    Thread.sleep(20);
    spinner.stop();
    spinner.join();
  }

  public static void main(String[] args) throws Throwable {
    System.out.println(newSubclass() + " " + newTarget() + " " + loopUnderLocks(args) + " " + endlessTraps());
    double sum = 0;
    int[] array = {1, 2, 3, 4, 5, 6};
    for (int i = 0; i <= HOT; i++) {
      String escaped = lateEscape(i, args);
      if (escaped != null) System.out.println(escaped + " " + Thread.holdsLock(args));
      sum += manyArguments(i, 2, 3, 4, "five", 6, 7, 8, 9, "ten") + overrun(array, 0, 5, 1);
    }
    System.out.println(sum + " " + overrun(array, 2, 6, 1) + " " + overrun(array, -1, 3, 1) + " " + overrun(array, 9, 3, 1));
    for (int i = 0; i < 2; i++) {
      WeakReference<ClassLoader> loader = runPlugin();
      // A compilation that is still queued keeps the loader alive on HotSpot.
      for (int tries = 0; tries < 500 && loader.get() != null; tries++) {
        System.gc();
        Thread.sleep(10);
      }
      System.out.println("unloaded: " + (loader.get() == null));
    }
    System.out.println(apply(x -> x + 1));
    System.out.println(overwrittenConstant() + " " + truncatedMapping());
    stopInLoop();
  }
}
