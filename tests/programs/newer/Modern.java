import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.*;
import java.util.stream.IntStream;

/** Pattern switches, virtual threads, scoped values and an instance main, as JDK 21 previews them. */
public class Modern {
  sealed interface Shape {}
  record Circle(double radius) implements Shape {}
  record Pair(Shape left, Shape right) implements Shape {}
  enum Dot implements Shape { SMALL }

  static final ScopedValue<String> USER = ScopedValue.newInstance();

  static String describe(Object thing) {
    return switch (thing) {
      case null -> "nothing";
      case Circle(double radius) when radius > 1 -> "large circle";
      case Pair(Circle left, var right) -> describe(left) + " and " + describe(right);
      case Dot.SMALL -> "dot";
      default -> thing.toString();
    };
  }

  static String threadDump() throws Exception {
    Path file = Path.of("threads.json").toAbsolutePath();
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
    String text = Files.readString(file);
    Files.delete(file);
    return text;
  }

  static void closeWhileInUse() throws Exception {
    Arena arena = Arena.ofShared();
    MemorySegment memory = arena.allocate(1 << 24);
    Thread reader = Thread.ofPlatform().start(() -> {
      try {
        for (int at = 0; memory.get(ValueLayout.JAVA_BYTE, at) == 0; ) at = (at + 64) % (1 << 24);
      } catch (IllegalStateException e) {
        System.out.println("closed under the reader");
      }
    });
    Thread.sleep(100);
    arena.close();
    reader.join();
  }

  static void virtualThreads() throws Exception {
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<Integer>> results = IntStream.range(0, 200).mapToObj(i -> executor.submit(() -> {
        Thread.sleep(5);
        return Thread.currentThread().isVirtual() ? i : -1;
      })).toList();
      int sum = 0;
      for (Future<Integer> result : results) sum += result.get();
      System.out.println(sum);
    }
    Thread sleeper = Thread.ofVirtual().name("sleeper").start(() -> {
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException e) {
        System.out.println(Thread.currentThread().getName() + " interrupted");
      }
    });
    while (sleeper.getState() != Thread.State.WAITING) Thread.yield();
    System.out.println(sleeper.getStackTrace().length > 0);
    System.out.println(Thread.getAllStackTraces().containsKey(sleeper));
    System.out.println(threadDump().contains("\"sleeper\""));
    sleeper.interrupt();
    sleeper.join();
    System.out.println(sleeper.getState());
  }

  void main() throws Exception {
    System.out.println(describe(new Pair(new Circle(2), Dot.SMALL)) + ", " + describe(new Circle(1)) + ", " + describe(null));
    ScopedValue.where(USER, "outer").run(() -> {
      ScopedValue.where(USER, "inner").run(() -> System.out.println(USER.get()));
      System.out.println(USER.get());
    });
    System.out.println(USER.isBound());
    closeWhileInUse();
    virtualThreads();
  }
}
