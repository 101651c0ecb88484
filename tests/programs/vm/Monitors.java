import java.util.concurrent.locks.LockSupport;

/** Contention, wait and notify, interrupts, parking, and the states that threads show meanwhile. */
public class Monitors {
    static final Object LOCK = new Object(), OTHER = new Object();
    static int counter, turn;

    interface Body {
        void run() throws InterruptedException;
    }

    static Thread start(Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (InterruptedException e) {
                System.out.println(e + " " + Thread.currentThread().isInterrupted());
            }
        });
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
        System.out.println(state);
    }

    static void interruptIn(Thread.State state, Body body) throws InterruptedException {
        Thread thread = start(body);
        await(thread, state);
        thread.interrupt();
        thread.join();
    }

    static void takeTurns(int seat, int seats) throws InterruptedException {
        for (int round = 0; round < 200; round++) {
            synchronized (LOCK) {
                synchronized (OTHER) {
                    synchronized (LOCK) {
                        counter++;
                    }
                }
                while (turn % seats != seat) LOCK.wait();
                turn++;
                LOCK.notifyAll();
            }
        }
        for (int round = 0; round < 50_000; round++) {
            synchronized (LOCK) {
                counter++;
            }
        }
    }

    // Only the outermost of the holds on an object releases it.
    static String holds(Object[] locks, int depth) {
        if (depth == locks.length) return "";
        String inner;
        synchronized (locks[depth]) {
            inner = holds(locks, depth + 1);
        }
        return (Thread.holdsLock(locks[depth]) ? "h" : "-") + inner;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[5];
        for (int i = 0; i < threads.length; i++) {
            int seat = i;
            threads[i] = start(() -> takeTurns(seat, threads.length));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(counter + " " + turn);

        Object third = new Object();
        for (int i = 0; i < 3; i++) System.out.println(holds(new Object[] {LOCK, LOCK, OTHER, LOCK, third, OTHER}, 0));

        Thread blocked;
        synchronized (LOCK) {
            blocked = start(() -> {
                synchronized (LOCK) {
                    LOCK.wait();
                }
            });
            await(blocked, Thread.State.BLOCKED);
        }
        await(blocked, Thread.State.WAITING);
        synchronized (LOCK) {
            LOCK.notify();
            System.out.println(blocked.getState());
            LOCK.wait(5);
        }
        blocked.join();
        System.out.println(blocked.getState() + " " + blocked.isAlive());

        interruptIn(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interruptIn(Thread.State.TIMED_WAITING, () -> {
            synchronized (LOCK) {
                LOCK.wait(Long.MAX_VALUE);
            }
        });
        interruptIn(Thread.State.WAITING, () -> {
            while (!Thread.interrupted()) LockSupport.park();
        });
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        LockSupport.parkUntil(System.currentTimeMillis() + 2);
        System.out.println("done");
    }
}
