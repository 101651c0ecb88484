import java.util.concurrent.CyclicBarrier;

/** Three threads reach one breakpoint together. */
public class Race {
    static int finished;

    static void lap(int lane) {
        int distance = lane;
        distance += 100;
        distance *= 2;
        synchronized (Race.class) {
            finished++;
        }
    }

    public static void main(String[] args) {
        CyclicBarrier start = new CyclicBarrier(3);
        for (int i = 0; i < 3; i++) {
            int lane = i;
            new Thread(() -> {
                try {
                    start.await();
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
                lap(lane);
            }).start();
        }
    }
}
