import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The program that Transcript debugs. Each scene is a method of that name; breakpoints go on marked lines. */
public class Subject {
    static int total;
    static volatile boolean done, contentionSeen;
    static Object kept;
    long balance;
    String label = "start";

    public static void main(String[] args) throws Exception {
        for (String scene : args) Subject.class.getDeclaredMethod(scene).invoke(null);
    }

    static int twice(int n) {
        return n * 2; // twice
    }

    static int factorial(int n) {
        if (n <= 1) return 1;
        int rest = factorial(n - 1); // factorial
        return n * rest;
    }

    static void refuse(int n) {
        if (n > 0) throw new IllegalStateException("refused " + n);
    }

    static class Late {
        static int value = twice(4);

        static int read() {
            return total + value;
        }
    }

    static int walk() {
        int sum = twice(1) + twice(2); // walk
        for (int i = 0; i < 2; i++) sum += i;
        try {
            refuse(sum);
        } catch (IllegalStateException e) {
            sum++;
        } finally {
            sum--;
        }
        IntUnaryOperator increment = n -> n + 1;
        sum = increment.applyAsInt(sum);
        switch (sum) {
            case 8 -> sum = factorial(3);
            default -> sum = 0;
        }
        return sum;
    }

    static void stepping() {
        for (int round = 0; round < 6; round++) total += walk();
    }

    static class Callback implements IntConsumer {
        @Override
        public void accept(int last) {
            total += last;
        }
    }

    static void skipping() {
        int[] numbers = new Random(1).ints(10).toArray(), many = Arrays.copyOf(numbers, 200_000);
        IntConsumer callback = new Callback();
        IntStream last = Arrays.stream(many).sorted().skip(many.length - 1);
        total = Arrays.hashCode(many); // skipping
        last.forEach(callback);
        total = 0;
    }

    static int checked(int n) {
        if (n < 0) throw new UnsupportedOperationException();
        return n;
    }

    static int guarded(int n) {
        try {
            return checked(n % 50 == 0 ? -1 : n) + 1;
        } catch (UnsupportedOperationException e) {
            return 0;
        }
    }

    /** The exceptions are thrown and caught by compiled code. */
    static void throwing() {
        int sum = 0;
        for (int i = 1; i < 200_000; i++) {
            if (i == 199_900) twice(i);
            sum += guarded(i);
        }
        System.out.println(sum);
    }

    static int quotient(int n, int divisor) {
        return n / divisor;
    }

    static int share(int n) {
        return quotient(n, n % 50) + checked(n % 50 - 2);
    }

    /** Both kinds of exception are so common that the compiled code throws them itself. */
    static void popping() {
        long sum = 0;
        for (int i = 1; i < 400_100; i++) {
            if (i % 100_000 == 99_990) twice(i);
            try {
                sum += share(i);
            } catch (RuntimeException e) {
                sum++;
            }
        }
        System.out.println(sum);
    }

    static void watching() {
        Subject first = new Subject(), second = new Subject();
        first.balance = 5; // watching
        second.balance = first.balance + 1;
        total = Late.read();
        first.label = null;
    }

    static class Traced {
        static int countDown(int n) {
            do n--;
            while (n > 0);
            return n;
        }

        static double half(long n) {
            return n / 2.0;
        }

        static boolean fail() {
            throw new IllegalArgumentException();
        }
    }

    static void tracing() {
        Traced.countDown(3); // tracing
        Traced.half(5);
        try {
            Traced.fail();
        } catch (IllegalArgumentException e) {
            total = 0;
        }
    }

    String describe(int n, double d, String text) {
        return label + n + d + text + twice(n);
    }

    static void invoking() {
        Subject subject = new Subject();
        kept = subject; // invoking
    }

    static long inner(long n, String text) {
        synchronized (text) {
            if (n < 0) total++; // inner
        }
        return n + text.length();
    }

    static long middle(long n) {
        long base = n + 1;
        return inner(n, "abc") + base;
    }

    static long outer(long n) {
        long offset = n * 3;
        return middle(n) + offset;
    }

    /** The callers have been compiled by the time that the breakpoint is set. */
    static void editing() {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += outer(i);
        System.out.println(sum + " " + outer(-1) + " " + outer(-2) + " " + Thread.holdsLock("abc"));
    }

    static long spin() {
        long turns = 0;
        boolean goOn = true;
        while (goOn) turns++;
        return turns > 0 ? 1 : 0;
    }

    static void spinning() {
        System.out.println("spun " + spin()); // spinning
    }

    static void locking() throws InterruptedException {
        Object lock = new Object();
        Thread rival = new Thread(() -> {
            synchronized (lock) {
                lock.notify();
            }
        }, "rival");
        synchronized (lock) {
            rival.start(); // locking
            while (!contentionSeen || rival.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            kept = lock; // contended
            lock.wait();
        }
        rival.join();
    }

    static class Reloaded {
        static String version() {
            String first = "version-1";
            return first + " " + "version-1".length(); // version
        }

        static void print() {
            System.out.println(version());
            System.out.println(version()); // reloaded
        }
    }

    static void reloading() {
        new Reloaded();
        Reloaded.print(); // reloading
    }

    static class Leaf {}

    static void searching() {
        List<Leaf> leaves = new ArrayList<>(List.of(new Leaf(), new Leaf()));
        kept = new Object[] {leaves.get(0)};
        new Leaf();
        total = leaves.size(); // searching
    }

    static void unloading() throws Exception {
        byte[] bytes = Subject.class.getResourceAsStream("Subject$Leaf.class").readAllBytes(); // unloading
        new ClassLoader(null) {
            void define() throws ClassNotFoundException {
                Class.forName(defineClass("Subject$Leaf", bytes, 0, bytes.length).getName(), true, this);
            }
        }.define();
        while (!done) {
            System.gc();
            new Thread().start(); // HotSpot notices unloading only at its next event.
            Thread.sleep(10);
        }
    }
}
