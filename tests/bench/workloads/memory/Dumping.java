import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Dumps about 1 GB of live objects, and prints the seconds for which another thread stalled and the dump took. */
public class Dumping {
    record Account(long id, String name, long[] history) {}

    static final Map<Integer, Account> accounts = new HashMap<>();
    static volatile long longestStall;
    static Object garbage;

    static void watch() {
        for (long last = System.nanoTime(); ; ) {
            LockSupport.parkNanos(1_000_000);
            garbage = new byte[1000];
            long now = System.nanoTime();
            longestStall = Math.max(longestStall, now - last);
            last = now;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 5_500_000; i++) accounts.put(i, new Account(i, "account " + i, new long[i % 8]));
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Path file = Path.of(args[0]);
        Files.deleteIfExists(file);
        System.gc();
        Thread watcher = new Thread(Dumping::watch);
        watcher.setDaemon(true);
        watcher.start();
        Thread.sleep(200);
        longestStall = 0;
        long start = System.nanoTime();
        bean.dumpHeap(args[0], true);
        long end = System.nanoTime();
        Thread.sleep(50);
        System.out.println(longestStall / 1e9 + " " + (end - start) / 1e9 + " " + Files.size(file));
        Files.delete(file);
    }
}
