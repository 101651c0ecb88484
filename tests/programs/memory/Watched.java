import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Deadlocks two threads, makes some objects, and then runs its arguments as commands with PID standing for this
 * process. A semicolon separates commands.
 */
public class Watched {
    record Specimen(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {}

    record Litter(int number) {}

    static final List<Specimen> specimens = new ArrayList<>();
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final CountDownLatch bothHoldOne = new CountDownLatch(2);
    static Object sink;

    static void meet() {
        bothHoldOne.countDown();
        while (bothHoldOne.getCount() > 0) Thread.yield();
    }

    static void monitorThenLock() {
        synchronized (monitor) {
            meet();
            lock.lock();
        }
    }

    static void lockThenMonitor() {
        lock.lock();
        meet();
        synchronized (monitor) {
            lock.unlock();
        }
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Thread first = start("first", Watched::monitorThenLock), second = start("second\033[2J", Watched::lockThenMonitor);
        while (first.getState() != Thread.State.WAITING || second.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        for (int i = 0; i < 1234; i++) specimens.add(new Specimen(true, (byte) -2, 'c', (short) -4, i, 1L << 40, 1.5f, 2.5, "t\u00e9xt"));
        System.gc();
        for (int i = 0; i < 77; i++) sink = new Litter(i);
        sink = null;
        String commands = String.join("\n", args).replace("PID", Long.toString(ProcessHandle.current().pid()));
        for (String command : commands.split("\n;\n"))
            System.out.println("status " + new ProcessBuilder(command.split("\n")).inheritIO().start().waitFor());
    }
}
