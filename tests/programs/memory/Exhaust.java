import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/** Runs out of the resource that the argument names, twice, and shows that the VM still works. */
public class Exhaust {
    public static class Guest {}

    static class Loader extends ClassLoader {
        static final byte[] GUEST = guestBytes();
        final Class<?> guest = defineClass(null, GUEST, 0, GUEST.length);
    }

    static byte[] guestBytes() {
        try (InputStream in = Exhaust.class.getResourceAsStream("Exhaust$Guest.class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static Object startHugeThread() {
        Thread thread = new Thread(null, LockSupport::park, "huge", 1 << 29);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void hoard(Callable<Object> maker) throws Exception {
        List<Object> hoard = new LinkedList<>();
        while (true) hoard.add(maker.call());
    }

    public static void main(String[] args) throws Exception {
        Callable<Object> maker = switch (args[0]) {
            case "objects" -> Object::new;
            case "arrays" -> () -> new byte[100_000];
            case "length" -> () -> new byte[Integer.MAX_VALUE];
            case "classes" -> Loader::new;
            case "buffers" -> () -> ByteBuffer.allocateDirect(1 << 20);
            default -> Exhaust::startHugeThread;
        };
        for (int round = 0; round < 2; round++) {
            try {
                hoard(maker);
            } catch (OutOfMemoryError e) {
                System.out.println(e.getMessage());
            }
        }
        List<Object> afterwards = new ArrayList<>();
        for (int i = 0; i < 100; i++) afterwards.add(List.of(new byte[50_000], new Loader()));
        System.out.println("usable");
    }
}
