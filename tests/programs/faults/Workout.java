import java.util.ArrayList;
import java.util.List;

/** Briefly uses threads, locks, the compiler, reflection and both kinds of collection, and prints "done 499500". */
public class Workout {
    static int total;

    static synchronized void add(int amount) {
        total += amount;
    }

    public static void main(String[] args) throws Exception {
        Thread thread = new Thread() {
            @Override
            public void run() {
                for (int i = 0; i < 1000; i++) add(i);
            }
        };
        thread.start();
        thread.join();
        List<byte[]> kept = new ArrayList<>();
        for (int i = 0; i < 100; i++) kept.add(new byte[30_000]);
        System.gc();
        System.out.print("done ");
        System.out.println(Workout.class.getDeclaredField("total").get(null));
    }
}
