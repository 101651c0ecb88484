import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** One thread works all the time, and others join in for moments. No update may be lost as they come and go. */
public class Solos {
    static final AtomicLong ADDED = new AtomicLong();
    static final AtomicInteger SWAPPED = new AtomicInteger();
    static final ReentrantLock LOCK = new ReentrantLock();
    static long synchronizedCount, lockedCount;
    static volatile Object shared = new Object();

    static void work(int rounds) {
        for (int i = 0; i < rounds; i++) {
            ADDED.incrementAndGet();
            SWAPPED.updateAndGet(n -> n + 1);
            synchronized (Solos.class) {
                synchronizedCount++;
            }
            LOCK.lock();
            lockedCount++;
            LOCK.unlock();
            Object object = shared;
            synchronized (object) {
                shared = new Object();
            }
        }
    }

    // Giving an object its hash changes the word that holds its lock.
    static void visit(Random random) {
        for (int i = 0; i < 20; i++) {
            LockSupport.parkNanos(random.nextInt(3_000_000));
            Object object = shared;
            int hash = object.hashCode();
            work(200);
            if (hash != object.hashCode()) System.out.println("a hash has changed");
        }
    }

    public static void main(String[] args) throws InterruptedException {
        long rounds = 0;
        for (int seed = 0; seed < 6; seed++) {
            Random random = new Random(seed);
            Thread visitor = new Thread(() -> visit(random));
            visitor.start();
            for (rounds += 20 * 200; visitor.isAlive(); rounds += 100) work(100);
            visitor.join();
        }
        System.out.println("lost: " + (rounds - ADDED.get()) + " " + (rounds - SWAPPED.get()) + " "
                + (rounds - synchronizedCount) + " " + (rounds - lockedCount));
    }
}
