import java.lang.ref.WeakReference;

/** An argument dies when the callee overwrites it, although the caller's instruction is still in progress. */
public class LettingGo {
    static class Node {
        Node next;
    }

    static WeakReference<Node> watched;

    static Node watchedNode() {
        Node node = new Node();
        node.next = new Node();
        watched = new WeakReference<>(node);
        return node;
    }

    static boolean collectedAfterStep(long unused, Node node, boolean collect) {
        node = node.next;
        if (collect) {
            System.gc();
        }
        return watched.get() == null && node != null;
    }

    static class Lazy {
        static {
            System.gc();
        }

        static boolean isIntact(Node node) {
            return node == watched.get() && node.next != null;
        }
    }

    static boolean step(boolean collect) {
        return collectedAfterStep(0, watchedNode(), collect);
    }

    public static void main(String[] args) {
        System.out.println(step(true));
        for (int i = 0; i < 2000; i++) {
            step(false);
        }
        System.out.println(step(true));
        System.out.println(collectedAfterStep(0, watchedNode(), true));
        System.out.println(Lazy.isIntact(watchedNode()));
    }
}
