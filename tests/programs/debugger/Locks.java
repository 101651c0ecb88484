import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.ReentrantLock;

public class Locks {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock(), idle = new ReentrantLock();
    static final CountDownLatch bothHold = new CountDownLatch(2);

    static void meet() {
        bothHold.countDown();
        while (bothHold.getCount() > 0) {
            Thread.yield();
        }
    }

    static void left() {
        synchronized (monitor) {
            meet();
            lock.lock();
        }
    }

    static void right() {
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

    public static void main(String[] args) throws InterruptedException {
        Thread left = start("left", Locks::left), right = start("right", Locks::right);
        while (left.getState() != Thread.State.WAITING || right.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
        idle.lock();
        int answer = 42;
        System.out.println(answer);
    }

    static int needsMonitor() {
        synchronized (monitor) {
            return 1;
        }
    }

    static Object waitsForEver() throws InterruptedException {
        return new SynchronousQueue<>().take();
    }

    static long spinsForEver() {
        for (long turns = 0; ; ) {
            turns++;
        }
    }
}
