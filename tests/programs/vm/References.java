// options: -Xmx32m
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;

/** Each kind of reference is cleared when it should be, in the order of their strengths. */
public class References {
    static final CountDownLatch finalized = new CountDownLatch(1);
    static volatile Phoenix risen;

    static class Phoenix {
        final String feather = new String("feather");
        final WeakReference<String> inner = new WeakReference<>(feather);

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            risen = this;
            finalized.countDown();
        }
    }

    static void weak() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object held = new Object();
        Reference<Object> kept = new WeakReference<>(held, queue), lost = new WeakReference<>(new Object(), queue);
        WeakHashMap<Object, String> map = new WeakHashMap<>();
        map.put(held, "held");
        map.put(new Object(), "lost");
        System.gc();
        System.out.println("weak " + (queue.remove() == lost) + " " + lost.get() + " " + (kept.get() == held));
        while (map.size() > 1) Thread.sleep(1);
        System.out.println(map.get(held));
    }

    static void resurrection() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Phoenix bird = new Phoenix();
        Reference<Object> weak = new WeakReference<>(bird), phantom = new PhantomReference<>(bird, queue);
        bird = null;
        System.gc();
        finalized.await();
        System.out.println("risen " + risen.feather + " " + weak.get() + " " + phantom.refersTo(risen) + " " + queue.poll());
        risen = null;
        do System.gc();
        while (queue.remove(50) != phantom);
        System.out.println("gone " + phantom.refersTo(null) + " " + risen);
    }

    static void soft() {
        Reference<byte[]> recent = new SoftReference<>(new byte[1000]);
        System.gc();
        System.out.println("soft kept " + (recent.get() != null));
        List<Reference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 40; i++) cache.add(new SoftReference<>(new byte[3 << 20]));
        System.out.println("soft cleared " + cache.get(0).get());
    }

    static void cleaner() throws InterruptedException {
        CountDownLatch cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Object(), cleaned::countDown);
        System.gc();
        cleaned.await();
        System.out.println("cleaned");
    }

    public static void main(String[] args) throws InterruptedException {
        weak();
        resurrection();
        soft();
        cleaner();
    }
}
