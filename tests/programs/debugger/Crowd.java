import java.util.concurrent.atomic.AtomicInteger;

/** Several threads that pass the same lines at once. */
public class Crowd {
    static final AtomicInteger passes = new AtomicInteger();

    static int twice(int n) {
        return Math.addExact(n, n);
    }

    static void pass(int turn) {
        int doubled = twice(turn);
        passes.addAndGet(doubled - 2 * turn + 1);
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[6];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                for (int turn = 0; turn < 50; turn++) {
                    pass(turn);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("passes " + passes);
    }
}
