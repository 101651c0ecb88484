import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.ref.SoftReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Leaks in the way that its argument names, until memory runs out or, for some, until it has dumped itself. */
public class Leaks {
    static final Map<Integer, String> tree = new TreeMap<>();
    static final Map<Integer, String> hash = new HashMap<>();
    static final Map<Integer, String> linkedHash = new LinkedHashMap<>();
    static final Map<Integer, String> concurrent = new ConcurrentHashMap<>();
    static final Set<String> set = new HashSet<>();
    static final List<String> linked = new LinkedList<>();
    static final LinkedBlockingQueue<String> queue = new LinkedBlockingQueue<>();
    static final ConcurrentLinkedQueue<Integer> uncounted = new ConcurrentLinkedQueue<>();
    static final List<byte[]> first = new ArrayList<>(), second = new LinkedList<>();
    static final ThreadLocal<List<byte[]>> BUFFERS = ThreadLocal.withInitial(ArrayList::new);
    static final StringBuilder log = new StringBuilder();
    static final List<Object> plugins = new ArrayList<>();
    static final List<ByteBuffer> direct = new ArrayList<>();
    static SoftReference<List<byte[]>> soft;
    static Link chain;
    static Registry registry = new Registry();
    static ExecutorService mailer;

    static final class Link {
        Link next, previous;
        final byte[] payload = new byte[40];
    }

    static final class Deque {
        Link head = new Link(), tail = head;

        void grow() {
            for (Link last = tail; ; last = tail) {
                Link link = new Link();
                link.previous = last;
                tail = last.next = link;
            }
        }
    }

    static final class Session {
        final byte[] state = new byte[2000];
    }

    static final class Registry {
        final Map<Integer, Session> byId = new HashMap<>();
        final List<Runnable> listeners = new CopyOnWriteArrayList<>();
        final Deque deque = new Deque();
    }

    static final class Importer {
        void run() {
            Map<Integer, String> rows = new TreeMap<>();
            for (int i = 0; ; i++) rows.put(i, "row " + i);
        }

        void runLinked() {
            List<Integer> rows = new LinkedList<>();
            for (int i = 0; ; i++) rows.add(i);
        }
    }

    public static class Plugin {
        static final byte[] TABLE = new byte[1 << 20];
    }

    static void fill(Map<Integer, String> map) {
        for (int i = 0; ; i++) map.put(i, "secret-" + i);
    }

    static void fill(java.util.Collection<String> collection) {
        for (int i = 0; ; i++) collection.add("secret-" + i);
    }

    static void shareBetweenIndexes() {
        List<Session> recent = new ArrayList<>();
        for (int i = 0; ; i++) {
            Session session = new Session();
            registry.byId.put(i, session);
            recent.add(session);
        }
    }

    static void fillThreadLocals() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(16);
        for (;;) pool.submit(() -> BUFFERS.get().add(new byte[20_000])).get();
    }

    static void reloadPlugins() throws Exception {
        URL[] path = {Leaks.class.getProtectionDomain().getCodeSource().getLocation()};
        for (;;) {
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                plugins.add(loader.loadClass("Leaks$Plugin").getConstructor().newInstance());
            }
        }
    }

    /** The pool's own thread is a shorter way to its queue than the program's field, which holds only a wrapper. */
    static void outrunExecutor() {
        mailer = Executors.newSingleThreadExecutor();
        mailer.execute(() -> {
            for (;;) LockSupport.park();
        });
        for (;;) mailer.execute(new Session()::hashCode);
    }

    /** Each loader defines a class of another name, as a script engine's do. */
    static void compileScripts() throws Exception {
        byte[] template = Leaks.class.getResourceAsStream("Script000.class").readAllBytes();
        for (int i = 100; i < 250; i++) {
            String name = "Script" + i;
            byte[] code = new String(template, ISO_8859_1).replace("Script000", name).getBytes(ISO_8859_1);
            new ClassLoader() {
                {
                    plugins.add(defineClass(name, code, 0, code.length));
                    Class.forName(name, true, this);
                }
            };
        }
    }

    static void fillSoftly() {
        List<byte[]> cache = new ArrayList<>();
        for (int i = 0; i < 5000; i++) cache.add(new byte[1000]);
        soft = new SoftReference<>(cache);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "tree" -> fill(tree);
            case "hash" -> fill(hash);
            case "linked-hash" -> fill(linkedHash);
            case "concurrent" -> fill(concurrent);
            case "set" -> fill(set);
            case "linked" -> fill(linked);
            case "queue" -> fill(queue);
            case "local" -> new Importer().run();
            case "local-linked" -> new Importer().runLinked();
            case "deque" -> registry.deque.grow();
            case "shared" -> shareBetweenIndexes();
            case "thread-local" -> fillThreadLocals();
            case "loaders" -> reloadPlugins();
            case "builder" -> {
                for (;;) log.append("secret line\n");
            }
            case "chain" -> {
                for (;;) {
                    Link link = new Link();
                    link.next = chain;
                    chain = link;
                }
            }
            case "two" -> {
                for (;;) {
                    first.add(new byte[1200]);
                    second.add(new byte[800]);
                }
            }
            case "listeners" -> {
                for (;;) registry.listeners.add(new Session()::hashCode);
            }
            case "direct" -> {
                for (int i = 0; i < 400; i++) direct.add(ByteBuffer.allocateDirect(64 << 10).slice());
            }
            case "executor" -> outrunExecutor();
            case "scripts" -> compileScripts();
            case "long-queue" -> {
                for (int i = 0; i < 50_000; i++) uncounted.add(i);
            }
            case "soft" -> fillSoftly();
            case "healthy" -> hash.put(1, "one");
            default -> throw new IllegalArgumentException(args[0]);
        }
        Dumper.dump(args[1]);
    }
}

class Script000 {
    static final byte[] TABLE = new byte[30_000];
}
