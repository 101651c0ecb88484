import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.file.Path;
import java.util.Arrays;

/** Downcalls and upcalls, in the API that JDK 21 previews and 25 shares. The argument is the fixture library. */
public class Foreign {
  static final Linker LINKER = Linker.nativeLinker();
  static final Arena ARENA = Arena.global();
  static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG);
  static final StructLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG));
  static SymbolLookup fixture;

  static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
    return LINKER.downcallHandle(fixture.find(name).or(() -> LINKER.defaultLookup().find(name)).orElseThrow(), type, options);
  }

  static MemorySegment callback(String name, FunctionDescriptor type) throws ReflectiveOperationException {
    return LINKER.upcallStub(MethodHandles.lookup().findStatic(Foreign.class, name, type.toMethodType()), type, ARENA);
  }

  static MemorySegment copy(MemorySegment heap) { return ARENA.allocate(heap.byteSize(), 8).copyFrom(heap); }

  static MemorySegment text(String text) { return copy(MemorySegment.ofArray((text + "\0").getBytes())); }

  static MemorySegment mixed(double real, long whole) {
    return copy(MemorySegment.ofArray(new long[] {Double.doubleToLongBits(real), whole}));
  }

  static int compare(MemorySegment a, MemorySegment b) {
    System.gc();
    return a.reinterpret(4).get(JAVA_INT, 0) - b.reinterpret(4).get(JAVA_INT, 0);
  }

  static double many(byte a, long b, long c, long d, long e, long f, short g, float h, double i, double j, double k,
      double l, double m, double n, double o, float p, int q) {
    System.out.println(Arrays.asList(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q));
    return 0.5;
  }

  static MemorySegment increment(MemorySegment value) {
    return mixed(value.get(JAVA_DOUBLE, 0) + 1, value.get(JAVA_LONG, 8) + 1);
  }

  static MemorySegment onNewThread(MemorySegment unused) {
    System.out.println("daemon " + Thread.currentThread().isDaemon());
    return MemorySegment.NULL;
  }

  static void downcalls() throws Throwable {
    System.out.println(function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS)).invoke(text("seven..")));
    System.out.println(function("ldexpf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT)).invoke(1.5f, 3));
    MemorySegment line = ARENA.allocate(64, 1);
    int length = (int) function("snprintf",
        FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_INT, JAVA_LONG),
        Linker.Option.firstVariadicArg(3)).invoke(line, 64L, text("%d %g %d %d %ld"), -1, 2.5, 3, 4, 5L);
    System.out.println(new String(line.asSlice(0, length).toArray(JAVA_BYTE)));
    MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
    Object closed = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno"))
        .invoke(state, -1);
    System.out.println(closed + " errno " + state.get(JAVA_INT, 0));
    var swapped = (MemorySegment) function("swap_mixed", FunctionDescriptor.of(MIXED, MIXED)).invoke(ARENA, mixed(2, 3));
    System.out.println(swapped.get(JAVA_DOUBLE, 0) + " " + swapped.get(JAVA_LONG, 8));
    var reversed = (MemorySegment) function("reverse_large", FunctionDescriptor.of(LARGE, LARGE))
        .invoke(ARENA, copy(MemorySegment.ofArray(new long[] {1, 2, 3, 4, 5})));
    System.out.println(Arrays.toString(reversed.toArray(JAVA_LONG)));
    MethodHandle abs = function("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    long sum = 0;
    for (long i = 0; i < 100_000; i++) sum += (long) abs.invokeExact(-i);
    System.out.println(sum);
  }

  static void heapAccess() throws Throwable {
    if (Runtime.version().feature() == 21) return;
    var critical = (Linker.Option) Linker.Option.class.getMethod("critical", boolean.class).invoke(null, true);
    MemorySegment heap = MemorySegment.ofArray("on the heap\0".getBytes()).asSlice(3);
    System.out.println(function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), critical).invoke(heap));
  }

  static void upcalls() throws Throwable {
    MemorySegment numbers = copy(MemorySegment.ofArray(new int[] {3, 1, 2}));
    function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
        .invoke(numbers, 3L, 4L, callback("compare", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS)));
    System.out.println(Arrays.toString(numbers.toArray(JAVA_INT)));
    FunctionDescriptor caller = FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS);
    System.out.println(function("call_many", caller).invoke(callback("many", FunctionDescriptor.of(JAVA_DOUBLE,
        JAVA_BYTE, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_SHORT, JAVA_FLOAT, JAVA_DOUBLE,
        JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_INT))));
    System.out.println(function("call_mixed", caller).invoke(callback("increment", FunctionDescriptor.of(MIXED, MIXED))));
    function("call_on_new_thread", FunctionDescriptor.ofVoid(ADDRESS))
        .invoke(callback("onNewThread", FunctionDescriptor.of(ADDRESS, ADDRESS)));
  }

  public static void main(String[] args) throws Throwable {
    fixture = SymbolLookup.libraryLookup(Path.of(args[0]), ARENA);
    downcalls();
    heapAccess();
    upcalls();
  }
}
