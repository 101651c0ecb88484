import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/**
 * HeapShapes map|graph FILE SCALE: builds a heap, dumps it, and prints how long that took. At scale 1 either shape
 * makes a dump of about 1 GB with 20 million objects.
 */
public class HeapShapes {
    record Customer(long id, String name, int score) {}

    static final class Link {
        Link next;
        long value;
        byte[] payload;
    }

    static final class Node {
        Node successor, left, right;
        int id;
    }

    static Map<String, Customer> customers;
    static Link chain;
    static Node tangle;

    /** Wide and shallow: a hash table of records, whose names repeat. */
    static void buildMap(int entries) {
        customers = new HashMap<>();
        for (int i = 0; i < entries; i++) {
            customers.put("key-" + i, new Customer(i, "customer-name-" + i * 2654435761L % 1000003, i));
        }
    }

    /** As deep as a heap can be. */
    static void buildChain(int length) {
        for (int i = 0; i < length; i++) {
            Link link = new Link();
            link.value = i;
            link.next = chain;
            if (i % 8 == 0) link.payload = new byte[64];
            chain = link;
        }
    }

    /** Without any locality: each node refers to two others at random. */
    static void buildTangle(int size) {
        Node[] nodes = new Node[size];
        for (int i = 0; i < size; i++) (nodes[i] = new Node()).id = i;
        Random random = new Random(42);
        for (int i = 0; i < size; i++) {
            if (i + 1 < size) nodes[i].successor = nodes[i + 1];
            nodes[i].left = nodes[random.nextInt(size)];
            nodes[i].right = nodes[random.nextInt(size)];
        }
        tangle = nodes[0];
    }

    public static void main(String[] args) throws Exception {
        double scale = Double.parseDouble(args[2]);
        if (args[0].equals("map")) {
            buildMap((int) (3_600_000 * scale));
        } else {
            buildChain((int) (10_000_000 * scale));
            buildTangle((int) (9_000_000 * scale));
        }
        System.gc();
        long start = System.nanoTime();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
        System.out.println("dump seconds " + (System.nanoTime() - start) / 1e9);
    }
}
