import java.util.ArrayList;
import java.util.List;

/** The program on which Extensions tries cjvm's own commands. Its argument names the scene. */
public class Extended {
    static final List<long[]> leaked = new ArrayList<>();
    static int[] numbers = new int[4];
    static volatile boolean done;
    static int spoiled;
    static Object garbage;

    final int id;
    final String name;
    final Integer boxed;

    Extended(int id) {
        this.id = id;
        name = id == 3 ? null : "item" + id;
        boxed = id * 100;
    }

    public static void main(String[] args) throws Exception {
        begin();
        Extended.class.getDeclaredMethod(args[0]).invoke(null);
        end();
    }

    static void begin() {}

    static void end() {}

    int doubled() {
        return id * 2;
    }

    void visit(long square, double half) {}

    static void visits() {
        for (int i = 0; i < 10; i++) new Extended(i).visit((long) i * i, i / 2.0);
    }

    static void elements() {
        numbers[0] = 5;
        numbers[1] = 6;
        numbers[2] = numbers[1] + 1;
        System.arraycopy(numbers, 0, numbers, 1, 1);
    }

    static void leak() {
        leaked.add(new long[100]);
    }

    static void allocations() {
        for (int i = 0; i < 50; i++) {
            garbage = new byte[1000];
            leak();
        }
        garbage = null;
    }

    static void spoil(int value) {
        spoiled = value;
    }

    static void spoiling() throws InterruptedException {
        spoil(1);
        Thread worker = new Thread(() -> spoil(-1), "worker");
        worker.start();
        worker.join();
        for (int i = 0; i < 200_000; i++) garbage = new int[20];
        System.gc();
        try {
            numbers[spoiled]++;
        } catch (ArrayIndexOutOfBoundsException e) {
            garbage = e;
        }
    }

    /** The history alone would keep more than the heap can hold. */
    static void churning() {
        for (int i = 0; i < 2_000_000; i++) garbage = new int[20];
    }

    static void contending() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) threads.add(new Thread(Extended::count));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }

    static void count() {
        for (int i = 0; i < 100_000; i++) {
            synchronized (leaked) {
                spoiled++;
            }
        }
    }

    static void running() {
        System.out.println("running");
        while (!done) new Extended(1).visit(0, 0);
    }

    static void exhausting() {
        while (true) leak();
    }
}
