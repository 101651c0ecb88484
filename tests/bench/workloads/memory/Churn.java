import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Allocation-heavy programs whose objects have different lifetimes. Arguments: a shape, and a scale in percent. */
public class Churn {
    record Tree(Tree left, Tree right) {
        static Tree of(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    record Order(long id, String customer, List<int[]> lines) {}

    /** One long-lived tree, and many of all sizes that die as soon as they are built. */
    static long trees(int scale) {
        Tree kept = Tree.of(20);
        long total = 0;
        for (int depth = 8; depth <= 20; depth += 4)
            for (long i = 0; i < Math.max(1, (8L << 20 - depth) * scale / 100); i++) total += Tree.of(depth).size();
        return total + kept.size();
    }

    /** Entries live long enough to be promoted, and old objects keep being pointed at young ones. */
    static long cache(int scale) {
        Map<Integer, String> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Integer, String> eldest) {
                return size() > 500_000;
            }
        };
        Random random = new Random(1);
        long total = 0;
        for (int i = 0; i < 80_000 * scale; i++)
            total += cache.computeIfAbsent(random.nextInt(2_000_000), key -> "value of " + key).length();
        return total;
    }

    /** A window of recent objects, as in a server's queue. */
    static long queue(int scale) {
        ArrayDeque<Order> window = new ArrayDeque<>();
        long total = 0;
        for (int i = 0; i < 100_000 * scale; i++) {
            List<int[]> lines = new ArrayList<>();
            for (int line = 0; line <= i % 4; line++) lines.add(new int[2 + line * 3]);
            window.add(new Order(i, Integer.toString(i), lines));
            if (window.size() > 150_000) total += window.remove().lines().size();
        }
        return total;
    }

    /** Nearly everything lives until its index is dropped as a whole. */
    static long index(int scale) {
        Random random = new Random(2);
        long total = 0;
        for (int round = 0; round < Math.max(1, scale / 16); round++) {
            Map<String, TreeMap<Integer, Long>> index = new HashMap<>();
            for (long i = 0; i < 1_000_000; i++)
                index.computeIfAbsent("word" + random.nextInt(100_000), word -> new TreeMap<>()).put(random.nextInt(), i);
            total += index.size();
        }
        return total;
    }

    public static void main(String[] args) {
        int scale = Integer.parseInt(args[1]);
        System.out.println(switch (args[0]) {
            case "trees" -> trees(scale);
            case "cache" -> cache(scale);
            case "queue" -> queue(scale);
            case "index" -> index(scale);
            default -> throw new IllegalArgumentException(args[0]);
        });
    }
}
