import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Prints facts about the sizes of the heap and the process, for the scene that the argument names. */
public class Sizes {
    static final long MIB = 1 << 20;
    static Object sink;

    static long residentMiB() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
            if (line.startsWith("VmRSS:")) return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
        throw new AssertionError();
    }

    static long oldMiB() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getName().endsWith("Gen")) return pool.getUsage().getUsed() / MIB;
        throw new AssertionError();
    }

    static void growAndShrink() throws IOException {
        List<byte[]> blocks = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) blocks.add(new byte[10_000]);
        System.out.println("grown " + (Runtime.getRuntime().totalMemory() > 96 * MIB && residentMiB() > 96));
        blocks.clear();
        System.gc();
        System.out.println("shrunk " + (Runtime.getRuntime().totalMemory() < 32 * MIB && residentMiB() < 72));
    }

    static void dropLoaders(int count) throws ReflectiveOperationException {
        for (int i = 0; i < count; i++) sink = new Exhaust.Loader().guest.getConstructor().newInstance();
        System.gc();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "limits" -> System.out.println(Runtime.getRuntime().maxMemory() / MIB + " MiB");
            case "elastic" -> growAndShrink();
            case "array" -> {
                long before = oldMiB();
                sink = new byte[Integer.parseInt(args[1]) << 20];
                System.out.println("old grew by " + (oldMiB() - before));
            }
            case "garbage" -> {
                for (int i = 0; i < 1_000_000; i++) sink = new byte[100];
                System.gc();
            }
            default -> {
                for (int round = 0; round < 3; round++) dropLoaders(10_000);
                long before = residentMiB();
                for (int round = 0; round < 5; round++) dropLoaders(10_000);
                long growth = residentMiB() - before;
                System.out.println(growth < 4 ? "flat" : "grew by " + growth + " MiB");
            }
        }
    }
}
