import java.util.concurrent.CountDownLatch;

/** Stops while another thread holds a monitor, which it gives up once the program goes on. */
public class Handover {
    static int visits;

    static synchronized int visit() {
        return ++visits;
    }

    public static void main(String[] args) throws InterruptedException {
        CountDownLatch held = new CountDownLatch(1);
        Thread holder = new Thread(() -> {
            synchronized (Handover.class) {
                held.countDown();
                while (!released) {
                    Thread.yield();
                }
            }
        }, "holder");
        holder.start();
        held.await();
        int before = visits;
        holder.join();
        System.out.println("visits " + before + " " + visits);
    }

    static volatile boolean released;
}
