import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

public class Values {
    enum Colour { RED, GREEN, BLUE }

    record Point(int x, int y) {}

    static class Link {
        String name;
        Link next;
    }

    /** Makes every key share a bucket, so that hash tables turn it into a tree. */
    record Clash(int id) implements Comparable<Clash> {
        @Override
        public int hashCode() {
            return 1;
        }

        @Override
        public int compareTo(Clash other) {
            return id - other.id;
        }
    }

    static void stop(Object... values) {
    }

    static <M extends Map<String, Integer>> M filled(M map) {
        map.put("b", 2);
        map.put("a", 1);
        return map;
    }

    static void collections() {
        List<Integer> three = List.of(3, 1, 2);
        Deque<Integer> ring = new ArrayDeque<>(three);
        ring.addFirst(0);
        stop(new ArrayList<>(three), new LinkedList<>(three), new Vector<>(three), ring, three, List.of(), List.of(7),
            List.of(7, 8), Arrays.asList("x", null), new ArrayList<>(three).subList(1, 3), Collections.emptyList(),
            Collections.unmodifiableList(new ArrayList<>(three)), new PriorityQueue<>(three),
            new CopyOnWriteArrayList<>(three), new ConcurrentLinkedQueue<>(three), new LinkedBlockingQueue<>(three),
            new ArrayBlockingQueue<>(4, false, three), new ConcurrentLinkedDeque<>(three));
        stop(new HashSet<>(three), new LinkedHashSet<>(three), new TreeSet<>(three), Set.of(5), Collections.singleton(5),
            new ConcurrentSkipListSet<>(three), EnumSet.of(Colour.RED, Colour.BLUE), filled(new HashMap<>()).keySet(),
            filled(new TreeMap<>()).values());
        Properties properties = new Properties();
        properties.put("key", "value");
        stop(filled(new HashMap<>()), filled(new LinkedHashMap<>()), filled(new TreeMap<>()), new Hashtable<>(Map.of("old", 1)),
            filled(new ConcurrentHashMap<>()), filled(new ConcurrentSkipListMap<>()), Map.of("k", 1), Map.of(),
            Collections.synchronizedMap(filled(new TreeMap<>())), new EnumMap<>(Map.of(Colour.GREEN, "go")), properties,
            new WeakHashMap<>(Map.of("weak", 1)), new IdentityHashMap<>(Map.of("same", 1)), Map.entry("k", 1));
    }

    static void scalars() {
        Link ring = new Link();
        ring.name = "first";
        ring.next = new Link();
        ring.next.next = ring;
        stop(1, 2L, 'c', true, 1.5f, 1e10, Colour.GREEN, new Point(1, 2), Optional.of("here"), Optional.empty(),
            OptionalInt.of(4), new StringBuilder("abc"), new StringBuffer("жук"), new AtomicInteger(5),
            new AtomicBoolean(true), new AtomicReference<>(new Point(3, 4)), new int[][] {{1, 2}, {}}, new char[] {'a', '\n'},
            "tab\t \"quoted\" \u001b[2J \0 😀", String.class, ring,
            new IllegalStateException("outer", new java.io.IOException("inner")));
        ZonedDateTime zoned = ZonedDateTime.of(2024, 2, 29, 23, 5, 0, 120_000_000, ZoneOffset.ofHours(2));
        stop(new BigInteger("-123456789012345678901234567890"), BigInteger.ZERO, new BigDecimal("12.50"),
            new BigDecimal("-0.000000012"), new BigDecimal("1E+5"), new BigDecimal("123456789012345678901234.5678"),
            zoned, zoned.toLocalDate(), zoned.toLocalTime(), zoned.toLocalDateTime(), zoned.toInstant(),
            zoned.toOffsetDateTime(), Duration.ofMillis(3_723_500), Duration.ofMillis(-500), Duration.ZERO,
            Period.of(1, 0, 3), new Date(86_400_001L), new UUID(0x0123456789abcdefL, -1L), Path.of("/a/b"));
    }

    static void big() {
        List<Integer> many = new ArrayList<>();
        Map<Integer, String> squares = new HashMap<>();
        for (int i = 0; i < 1000; i++) {
            many.add(i);
            squares.put(i, String.valueOf(i * i));
        }
        Map<Clash, Integer> tree = new ConcurrentHashMap<>(256);
        for (int i = 0; i < 12; i++) {
            tree.put(new Clash(i), i);
        }
        stop(many, squares, tree, "x".repeat(500), new byte[300], Set.of(1, 2, 3), Map.of(1, 2, 3, 4));
    }

    public static void main(String[] args) {
        collections();
        scalars();
        big();
    }
}
