import java.lang.StackWalker.Option;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** StackWalker, and the stacks of other threads. */
public class StackWalks {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Callee {
        static Class<?> caller() {
            return WALKER.getCallerClass();
        }
    }

    static long descend(int levels) {
        return levels == 0 ? WALKER.walk(frames -> frames.count()) : descend(levels - 1);
    }

    static void printFrames(long unused) {
        WALKER.forEach(frame -> System.out.println(frame + " " + frame.getMethodName() + frame.getDescriptor()
                + " " + frame.getDeclaringClass() + " " + frame.getByteCodeIndex()));
    }

    static synchronized void awaitForever(CountDownLatch started) {
        started.countDown();
        try {
            StackWalks.class.wait();
        } catch (InterruptedException e) {
            System.out.println("interrupted, holding the lock: " + Thread.holdsLock(StackWalks.class));
        }
    }

    static void otherThread() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Thread thread = new Thread("waiter") {
            @Override
            public void run() {
                awaitForever(started);
            }
        };
        System.out.println(thread.getStackTrace().length);
        thread.start();
        started.await();
        synchronized (StackWalks.class) {
            Arrays.stream(thread.getStackTrace())
                    .forEach(frame -> System.out.println(frame.getMethodName() + ":" + frame.getLineNumber()));
            System.out.println(thread.getState() + " " + Thread.getAllStackTraces().containsKey(thread));
            thread.interrupt();
        }
        thread.join();
        System.out.println(thread.getStackTrace().length);
    }

    public static void main(String[] args) throws Exception {
        Runnable throughLambda = () -> printFrames(0);
        throughLambda.run();
        StackWalks.class.getDeclaredMethod("printFrames", long.class).invoke(null, 1);
        for (int levels : new int[] {0, 5, 6, 7, 100, 1500}) {
            System.out.println(descend(levels));
        }
        System.out.println(Callee.caller());
        System.out.println(Callee.class.getDeclaredMethod("caller").invoke(null));
        otherThread();
    }
}
