import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;

// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
/** The order and failure of class initialisation, and loading and initialising under races. */
public class Initialization {
    static int note(String text) {
        System.out.println("initialising " + text);
        return 1;
    }

    interface Plain { int X = note("Plain"); }
    interface Deep { int X = note("Deep"); default void deep() { } }
    interface Middle extends Deep, Plain { int X = note("Middle"); }
    interface Near { int X = note("Near"); default void near() { } }
    static class Base { static int inherited = note("Base"); }
    static class Derived extends Base implements Middle, Near {
        static final String CONSTANT = "constant";
        static int own = note("Derived, which sees " + Derived.own);
    }

    static class Broken { static int x = Integer.parseInt("x"); }
    static class BrokenChild extends Broken { static int y; }
    static class Fatal { static { if (Base.inherited > 0) throw new AssertionError("fatal"); } }

    static final AtomicInteger runs = new AtomicInteger();
    static final CountDownLatch arrived = new CountDownLatch(4);

    static class Slow {
        static int value;
        static {
            runs.incrementAndGet();
            ClassMaker.outcome(() -> { arrived.await(); Thread.sleep(20); return null; });
            value = 42;
        }
    }

    interface Task { Object run(int number) throws Exception; }

    static List<String> together(int count, Task task) throws InterruptedException {
        String[] outcomes = new String[count];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int number = i;
            threads.add(new Thread(() -> outcomes[number] = ClassMaker.outcome(() -> task.run(number))));
            threads.get(i).start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return List.of(outcomes);
    }

    /** One thread begins at each class of a cycle, and each holds its lock before it asks for the other's. */
    static void cycleFromBothEnds() throws InterruptedException {
        CyclicBarrier bothLocked = new CyclicBarrier(2);
        ThreadLocal<Boolean> started = ThreadLocal.withInitial(() -> false);
        ClassLoader loader = new ClassMaker.Loader(ClassMaker.type("public A", "B"), ClassMaker.type("public B", "A")) {
            static { registerAsParallelCapable(); }

            @Override
            Class<?> define(String name, byte[] file) {
                if (!started.get()) {
                    started.set(true);
                    ClassMaker.outcome(bothLocked::await);
                    ClassMaker.outcome(() -> { Thread.sleep(name.equals("B") ? 100 : 0); return null; });
                }
                return super.define(name, file);
            }
        };
        for (String outcome : together(2, number -> loader.loadClass(number == 0 ? "A" : "B"))) {
            System.out.println(outcome.split(":")[0]);
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Derived.CONSTANT + " " + new Derived[0].length + " " + Derived.inherited);
        System.out.println(Derived.own);
        for (int i = 0; i < 2; i++) {
            System.out.println(ClassMaker.outcome(() -> BrokenChild.y));
            System.out.println(ClassMaker.outcome(() -> Broken.x));
            System.out.println(ClassMaker.outcome(Fatal::new));
        }
        System.out.println(together(4, number -> { arrived.countDown(); return Slow.value; }) + " " + runs);
        System.out.println(together(4, number -> Class.forName("[[Ljava.util.concurrent.Phaser;").hashCode()).stream().distinct().count());
        cycleFromBothEnds();
    }
}
