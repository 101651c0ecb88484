import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.*;
import java.util.concurrent.*;

/** Dumps a heap with one of everything that the analyzer's commands look into. */
public class Specimens {
    static final class Order {
        int id = -7;
        long stamp = 1L << 40;
        float price = 2.5f;
        char grade = 'A';
        boolean paid = true;
        final String note;
        final Map<String, String> tags = new HashMap<>();

        Order(String note) {
            this.note = note;
        }
    }

    record Colliding(int number) {
        @Override
        public int hashCode() {
            return 1;
        }
    }

    /** Hides a field of its superclass. */
    static final class Bounded extends LinkedHashMap<String, Integer> {
        final int size = 1000;

        Bounded(Map<String, Integer> contents) {
            super(contents);
        }
    }

    static final class Stuck {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() throws InterruptedException {
            finalizing.countDown();
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static final CountDownLatch finalizing = new CountDownLatch(1);
    static final List<String> ABC = List.of("a", "b", "c");
    static final Map<String, Integer> NUMBERS = Map.of("a", 1, "b", 2, "c", 3);
    static final Object[] collections = {
        new ArrayList<>(ABC), new LinkedList<>(ABC), new Vector<>(ABC), new ArrayDeque<>(ABC), new PriorityQueue<>(ABC),
        new HashSet<>(ABC), new LinkedHashSet<>(ABC), new TreeSet<>(ABC), ABC, Set.copyOf(ABC), Arrays.asList("a", "b", "c"),
        new CopyOnWriteArrayList<>(ABC), new CopyOnWriteArraySet<>(ABC), new ConcurrentLinkedQueue<>(ABC),
        new ConcurrentLinkedDeque<>(ABC), new LinkedBlockingQueue<>(ABC), new LinkedBlockingDeque<>(ABC),
        new ArrayBlockingQueue<>(5, false, ABC), new PriorityBlockingQueue<>(ABC), new ConcurrentSkipListSet<>(ABC),
        new LinkedTransferQueue<>(ABC), Collections.unmodifiableSet(Collections.synchronizedSet(new HashSet<>(ABC))),
    };
    static final Object[] maps = {
        new HashMap<>(NUMBERS), new LinkedHashMap<>(NUMBERS), new TreeMap<>(NUMBERS), new Hashtable<>(NUMBERS), NUMBERS,
        new WeakHashMap<>(NUMBERS), new IdentityHashMap<>(NUMBERS), new ConcurrentHashMap<>(NUMBERS),
        new ConcurrentSkipListMap<>(NUMBERS), new Bounded(NUMBERS), Collections.synchronizedMap(new HashMap<>(NUMBERS)),
    };
    static final Map<Colliding, Integer> colliding = new ConcurrentHashMap<>();
    static final Deque<Integer> ring = new ArrayDeque<>(8);
    static final Order order = new Order("gr\u00fc\u00df \ud83c\udf75");
    static final Order[] orders = new Order[2000];
    static final List<String> sparse = new ArrayList<>(10_000);
    static final List<Long> boxes = new ArrayList<>();
    static final int[][] copies = new int[10][77];
    static final SoftReference<Object> soft = new SoftReference<>(new int[5]);

    public static void main(String[] args) throws Exception {
        double[] local = new double[12_345];
        for (int i = 0; i < 64; i++) colliding.put(new Colliding(i), i);
        for (int i = 0; i <= 10; i++) {
            ring.add(i);
            if (ring.size() > 6) ring.remove();
        }
        Arrays.setAll(orders, i -> new Order(new String("same note".toCharArray())));
        sparse.add("one");
        for (long i = 0; i < 500; i++) boxes.add(1000 + i);
        for (int i = 0; i < 50; i++) new Stuck();
        System.gc();
        finalizing.await();
        System.setProperty("specimen", "present");
        Dumper.dump(args[0]);
        Reference.reachabilityFence(local);
    }
}
