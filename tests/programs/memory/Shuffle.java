import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Random;
import java.util.Set;
import java.util.zip.Adler32;

/**
 * Threads rewire seeded random graphs of objects of all shapes and sizes, and print digests of what they can reach.
 * A collector that loses or mixes up anything changes the output. Arguments: seed, steps, roots for each thread.
 */
public class Shuffle extends Thread {
    static class Node {
        final int value;
        final int hash = System.identityHashCode(this);
        Object left, right;

        Node(int value) {
            this.value = value;
        }
    }

    /** Its referent is also held strongly, so it must never be cleared. */
    static class Watch extends WeakReference<Object> {
        final Object held;

        Watch(Object referent) {
            super(referent);
            held = referent;
        }
    }

    final Random random;
    final Object[] roots;
    final int steps;
    long digest;

    Shuffle(long seed, int steps, int rootCount) {
        random = new Random(seed);
        roots = new Object[rootCount];
        this.steps = steps;
    }

    Object any() {
        return roots[random.nextInt(roots.length)];
    }

    int length() {
        return random.nextInt(random.nextInt(400) == 0 ? 30_000 : 24);
    }

    Object make() {
        int kind = random.nextInt(10);
        if (kind == 0) return new Object[length()];
        if (kind == 1) return new Watch(any());
        if (kind > 3) return new Node(random.nextInt());
        byte[] bytes = new byte[length()];
        Adler32 zeros = new Adler32();
        zeros.update(bytes); // Enters a critical region, and sees whether new memory is zero.
        digest += zeros.getValue();
        random.nextBytes(bytes);
        return bytes;
    }

    void link(Object from, Object to) {
        if (from instanceof Node node) {
            synchronized (node) {
                node.right = node.left;
                node.left = random.nextBoolean() ? to : make();
            }
        } else if (from instanceof Object[] array && array.length > 1) {
            System.arraycopy(array, 0, array, 1, array.length - 1);
            array[random.nextInt(array.length)] = to;
        }
    }

    void digestGraph() {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        ArrayDeque<Object> pending = new ArrayDeque<>();
        pending.add(roots);
        while (!pending.isEmpty()) {
            Object object = pending.removeLast();
            Object[] targets = {};
            if (object instanceof Node node) {
                if (node.hash != System.identityHashCode(node)) throw new AssertionError("the hash changed");
                digest += node.value;
                targets = new Object[] {node.left, node.right};
            } else if (object instanceof Watch watch) {
                if (watch.get() != watch.held) throw new AssertionError("the referent changed");
                targets = new Object[] {watch.held};
            } else if (object instanceof byte[] bytes) {
                digest += java.util.Arrays.hashCode(bytes);
            } else {
                targets = (Object[]) object;
            }
            digest = digest * 31 + targets.length;
            for (Object target : targets) if (target != null && seen.add(target)) pending.add(target);
        }
    }

    @Override
    public void run() {
        for (int step = 1; step <= steps; step++) {
            roots[random.nextInt(roots.length)] = make();
            if (step % 2 == 0) link(any(), any());
            if (step % (steps / 4) == 0) digestGraph();
            if (step % (steps / 3) == 0) System.gc();
        }
    }

    public static void main(String[] args) throws Exception {
        // Loading classes in several threads would show ThreadSanitizer the legal races of ConcurrentHashMap.
        for (String name : new String[] {"Shuffle$Node", "Shuffle$Watch"}) Class.forName(name);
        Shuffle[] threads = new Shuffle[3];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Shuffle(Long.parseLong(args[0]) * 10 + i, Integer.parseInt(args[1]), Integer.parseInt(args[2]));
            threads[i].start();
        }
        for (Shuffle thread : threads) {
            thread.join();
            System.out.println(thread.digest);
        }
    }
}
