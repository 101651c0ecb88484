import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;

/** Threads that allocate, lock, throw and load classes for a given number of seconds, checking every result. */
public class Soak {
    static final int THREADS = 16;
    static final int OPENING_BALANCE = 1000;

    /** A tree that knows its own checksum and identity hash, so that damage by the collector shows. */
    static final class Tree {
        final Tree left;
        final Tree right;
        final long[] payload;
        final int identity = System.identityHashCode(this);
        final long sum;

        Tree(int depth, SplittableRandom random) {
            left = depth == 0 ? null : new Tree(depth - 1, random);
            right = depth == 0 ? null : new Tree(random.nextInt(depth), random);
            payload = new long[random.nextInt(200) == 0 ? 2000 : random.nextInt(8)];
            Arrays.fill(payload, random.nextLong());
            sum = Arrays.hashCode(payload) + (depth == 0 ? 0 : left.sum + right.sum);
        }

        long verify() {
            long found = Arrays.hashCode(payload) + (left == null ? 0 : left.verify() + right.verify());
            check(found == sum && identity == System.identityHashCode(this), "a tree changed");
            return found;
        }
    }

    static final class Account {
        long balance = OPENING_BALANCE;
    }

    /** Defined anew by each loader, and unloaded with it. */
    public static final class Plugin implements IntUnaryOperator {
        static final int[] TABLE = new int[64];

        @Override
        public int applyAsInt(int n) {
            IntUnaryOperator twice = x -> 2 * x + TABLE[x & 63];
            return twice.applyAsInt(n);
        }
    }

    static final class PluginLoader extends ClassLoader {
        IntUnaryOperator instantiate(byte[] bytes) throws ReflectiveOperationException {
            return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static final AtomicReferenceArray<Tree> TREES = new AtomicReferenceArray<>(256);
    static final Map<Integer, SoftReference<Tree>> CACHE = new ConcurrentHashMap<>();
    static final Account[] ACCOUNTS = new Account[8];
    static final ReentrantLock LOCK = new ReentrantLock();
    static final AtomicLong LOCKINGS = new AtomicLong();
    static long countedUnderLock;
    static byte[] pluginBytes;

    static void check(boolean condition, String failure) {
        if (!condition) {
            throw new AssertionError(failure);
        }
    }

    static void allocate(SplittableRandom random) {
        Tree tree = new Tree(random.nextInt(8), random);
        WeakReference<Tree> weak = new WeakReference<>(tree);
        Tree replaced = TREES.getAndSet(random.nextInt(TREES.length()), tree);
        SoftReference<Tree> soft = CACHE.put(random.nextInt(256), new SoftReference<>(replaced));
        Tree cached = soft == null ? null : soft.get();
        if (cached != null) {
            cached.verify();
        }
        check(weak.get() == tree && tree.verify() == tree.sum, "a weak reference lost a live object");
    }

    static void lock(SplittableRandom random) throws InterruptedException {
        int first = random.nextInt(ACCOUNTS.length);
        Account from = ACCOUNTS[first];
        Account to = ACCOUNTS[random.nextInt(first, ACCOUNTS.length)];
        synchronized (from) {
            synchronized (to) {
                long before = from.balance;
                allocate(random);
                from.balance = before - 1;
                to.balance++;
                to.notifyAll();
            }
            if (random.nextInt(100) == 0) {
                from.wait(1);
            }
        }
        LOCK.lock();
        try {
            countedUnderLock++;
        } finally {
            LOCK.unlock();
        }
        LOCKINGS.incrementAndGet();
    }

    static int fall(int depth, int[] unwound) {
        try {
            synchronized (unwound) {
                return depth == 0 ? unwound[unwound.length] : fall(depth - 1, unwound);
            }
        } finally {
            unwound[0]++;
        }
    }

    static void throwAndCatch(SplittableRandom random) {
        int depth = random.nextInt(60);
        int[] unwound = {0};
        try {
            fall(depth, unwound);
        } catch (ArrayIndexOutOfBoundsException e) {
            StackTraceElement[] trace = e.getStackTrace();
            check(trace.length == 0 || trace[depth].getMethodName().equals("fall"), "a trace is wrong");
        }
        check(unwound[0] == depth + 1 && !Thread.holdsLock(unwound), "frames were not unwound");
    }

    static void loadClass(SplittableRandom random) throws ReflectiveOperationException {
        IntUnaryOperator plugin = new PluginLoader().instantiate(pluginBytes);
        for (int n = random.nextInt(2000); n > 0; n--) {
            check(plugin.applyAsInt(n) == 2 * n, "a plugin miscounts");
        }
    }

    static void startThread(SplittableRandom random) throws InterruptedException {
        SplittableRandom own = random.split();
        Thread thread = new Thread(() -> allocate(own));
        thread.start();
        thread.getStackTrace();
        thread.join();
    }

    static void work(SplittableRandom random, long deadline) {
        try {
            while (System.nanoTime() < deadline) {
                allocate(random);
                lock(random);
                throwAndCatch(random);
                switch (random.nextInt(40)) {
                    case 0 -> loadClass(random);
                    case 1 -> startThread(random);
                    default -> check(("s" + 1).intern() == "s1", "an interned string has a twin");
                }
            }
        } catch (InterruptedException | ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        try (InputStream in = Soak.class.getResourceAsStream("Soak$Plugin.class")) {
            pluginBytes = in.readAllBytes();
        }
        Arrays.setAll(ACCOUNTS, i -> new Account());
        long deadline = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000L;
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            SplittableRandom random = new SplittableRandom(i);
            threads.add(new Thread(() -> work(random, deadline)));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        long total = Arrays.stream(ACCOUNTS).mapToLong(account -> account.balance).sum();
        check(total == ACCOUNTS.length * OPENING_BALANCE, "a monitor let two threads in");
        check(countedUnderLock == LOCKINGS.get(), "a lock let two threads in");
        System.out.println("sound after " + LOCKINGS.get() + " rounds");
    }
}
