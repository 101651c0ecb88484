import java.lang.ref.Reference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Dumps itself while a parked and a running virtual thread each hold 4 MB. Compiles on JDK 17, runs from 21 on. */
public class VirtualLocals {
    static final CountDownLatch ready = new CountDownLatch(2);

    static void hold(boolean park) {
        byte[] data = new byte[4 << 20];
        ready.countDown();
        for (;;) {
            if (park) LockSupport.park();
            Reference.reachabilityFence(data);
        }
    }

    static void start(String name, Runnable task) throws Exception {
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).setName(name);
    }

    public static void main(String[] args) throws Exception {
        start("parked", () -> hold(true));
        start("mounted", () -> hold(false));
        ready.await();
        Dumper.dump(args[0]);
    }
}
