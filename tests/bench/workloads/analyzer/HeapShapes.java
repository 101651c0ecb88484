import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * HeapShapes SHAPE FILE SCALE: builds a heap, dumps it, and prints how long that took. At scale 1, map and graph make
 * dumps of about 1 GB with 20 million objects. The static field {@code held} has the bulk of any shape, and
 * {@code HeapShapes.Marker} has one instance, in the place that is hardest to reach.
 */
public class HeapShapes {
    record Customer(long id, String name, int score) {}

    static final class Marker {}

    static final class Link {
        Link next;
        long value;
        Object payload;
    }

    static final class Node {
        Node successor, left, right;
        int id;
    }

    static final class Definer extends ClassLoader {
        /** Defines a class that has one field and nothing else. */
        Class<?> define(String name) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            String[] texts = {name, "java/lang/Object", "value", "Ljava/lang/Object;"};
            out.writeLong(0xcafebabe_0000_0034L);
            out.writeShort(texts.length + 3);
            for (String text : texts) {
                out.writeByte(1);
                out.writeUTF(text);
            }
            out.write(new byte[] {7, 0, 1, 7, 0, 2}); // Constants 5 and 6: the class and its superclass.
            for (int word : new int[] {0x21, 5, 6, 0, 1, 1, 3, 4, 0, 0, 0}) out.writeShort(word);
            return defineClass(null, bytes.toByteArray(), 0, bytes.size());
        }
    }

    static Object held;
    static Link chain;
    static Marker marker = new Marker();

    /** Leaves the caller the only reference to the marker. */
    static Marker takeMarker() {
        Marker taken = marker;
        marker = null;
        return taken;
    }

    /** Wide and shallow: a hash table of records, whose names repeat. */
    static Object customers(Map<String, Object> map, int entries) {
        for (int i = 0; i < entries; i++) {
            map.put("key-" + i, new Customer(i, "customer-name-" + i * 2654435761L % 1000003, i));
        }
        map.put("marker", takeMarker());
        return map;
    }

    /** As deep as a heap can be. */
    static void buildChain(int length) {
        for (int i = 0; i < length; i++) {
            Link link = new Link();
            link.value = i;
            link.next = chain;
            link.payload = i == length / 2 ? takeMarker() : i % 8 == 0 ? new byte[64] : null;
            chain = link;
        }
    }

    /** Without any locality: each node refers to two others at random. */
    static Object tangle(int size) {
        Node[] nodes = new Node[size];
        for (int i = 0; i < size; i++) (nodes[i] = new Node()).id = i;
        Random random = new Random(42);
        for (int i = 0; i < size; i++) {
            if (i + 1 < size) nodes[i].successor = nodes[i + 1];
            nodes[i].left = nodes[random.nextInt(size)];
            nodes[i].right = nodes[random.nextInt(size)];
        }
        return nodes[0];
    }

    static Object array(int length) {
        Object[] array = new Object[length];
        for (int i = 0; i < length; i++) array[i] = i % 10 == 0 ? Integer.valueOf(i) : null;
        array[1] = new long[length];
        array[length - 1] = takeMarker();
        return array;
    }

    static Object classes(int count, int perLoader) throws IOException {
        List<Object> classes = new LinkedList<>();
        Definer loader = null;
        for (int i = 0; i < count; i++) {
            if (i % perLoader == 0) loader = new Definer();
            classes.add(loader.define("generated/part" + i % perLoader / 100 + "/Class" + i % perLoader));
        }
        return classes;
    }

    /** The library's own chains: a list, a queue that does not know its size, and futures that wait in a row. */
    static Object chains(int length) {
        List<Object> list = new LinkedList<>();
        Queue<Object> queue = new ConcurrentLinkedQueue<>();
        CompletableFuture<Object> first = new CompletableFuture<>(), last = first;
        for (int i = 0; i < length; i++) {
            list.add("shared");
            queue.add("shared");
            last = last.thenApply(value -> value);
        }
        last.obtrudeValue(takeMarker());
        return new Object[] {list, queue, first};
    }

    static void descend(int depth, CountDownLatch arrived, Object outer) {
        Object own = new int[2], other = new Link();
        if (depth > 0) descend(depth - 1, arrived, own);
        arrived.countDown();
        while (own != other && outer != own) LockSupport.park();
    }

    static Object threads(int count, int depth) throws InterruptedException {
        CountDownLatch arrived = new CountDownLatch(count);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(null, () -> descend(depth, arrived, null), "worker-" + i, 200_000 + 200L * depth);
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
        arrived.await();
        return threads;
    }

    /** A real program's heap: javac, when it has checked the sources in a folder. */
    static Object compiler(Path folder) throws IOException {
        var javac = ToolProvider.getSystemJavaCompiler();
        try (Stream<Path> files = Files.walk(folder)) {
            var sources = javac.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(
                files.filter(file -> file.toString().endsWith(".java")).toList());
            var task = (com.sun.source.util.JavacTask) javac.getTask(
                null, null, complaint -> {}, List.of("-XDshould-stop.ifError=FLOW"), null, sources);
            return List.of(task, task.analyze());
        }
    }

    public static void main(String[] args) throws Exception {
        double scale = Double.parseDouble(args[2]);
        if (args[0].equals("graph")) buildChain((int) (10_000_000 * scale));
        held = switch (args[0]) {
            case "map" -> customers(new HashMap<>(), (int) (3_600_000 * scale));
            case "graph" -> tangle((int) (9_000_000 * scale));
            case "small" -> customers(new HashMap<>(), (int) (10_000 * scale));
            case "tree" -> customers(new TreeMap<>(), (int) (1_000_000 * scale));
            case "array" -> array((int) (30_000_000 * scale));
            case "classes" -> classes((int) (100_000 * scale), Integer.MAX_VALUE);
            case "loaders" -> classes((int) (40_000 * scale), 2);
            case "chains" -> chains((int) (2_500_000 * scale));
            case "threads" -> threads((int) (5_000 * scale), 20);
            case "stack" -> threads(1, (int) (10_000 * scale));
            case "roots" -> threads(100, (int) (5_000 * scale));
            case "javac" -> compiler(Path.of(System.getProperty("sources")));
            default -> throw new IllegalArgumentException(args[0]);
        };
        System.gc();
        long start = System.nanoTime();
        if (args[1].endsWith(".gz")) {
            String jcmd = System.getProperty("java.home") + "/bin/jcmd", self = "" + ProcessHandle.current().pid();
            new ProcessBuilder(jcmd, self, "GC.heap_dump", "-gz=1", args[1]).start().waitFor();
        } else {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
        }
        System.out.println("dump seconds " + (System.nanoTime() - start) / 1e9);
    }
}
