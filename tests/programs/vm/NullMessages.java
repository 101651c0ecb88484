import java.util.List;
import java.util.function.Supplier;

/** The messages of NullPointerExceptions that instructions throw. */
public class NullMessages {
    static class Node {
        static Node shared;
        Node next;
        Node[] children = new Node[200];
        long weight;

        Node find(String name, StringBuilder path, Object[][] keys, long depth, List<String> rest) {
            return null;
        }

        void touchNext() {
            next.weight++;
        }
    }

    static int[] indexes = {0, 1};

    static int one() {
        return 1;
    }

    static Node none() {
        return null;
    }

    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("nothing thrown");
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    static void arrays() {
        int[] ints = null;
        long[][] longs = new long[2][];
        boolean[] flags = null;
        String[] strings = null;
        show(() -> System.out.println(ints.length));
        show(() -> ints[0] = 1);
        show(() -> longs[1][0]++);
        show(() -> longs[indexes[1]][0] = 4L);
        show(() -> longs[one()][0] = 4L);
        show(() -> longs[one() - 1][0] = 4L);
        show(() -> flags[0] = true);
        show(() -> strings[0].length());
        show(() -> (new double[1][])[0][0] = 1);
    }

    static void paths() {
        Node node = new Node();
        Node ring = new Node();
        ring.next = ring;
        show(() -> node.next.next = null);
        show(() -> node.next.weight = 2);
        show(() -> node.children[150].touchNext());
        show(() -> ring.next.next.next.next.next.next.children[7].touchNext());
        show(() -> Node.shared.touchNext());
        show(() -> none().touchNext());
        show(() -> node.find("", null, null, 1, null).find("", null, null, 2, null));
        show(node::touchNext);
        show(() -> (one() == 1 ? node.next : ring).touchNext());
        show(() -> ((String) (Object) node.next).isEmpty());
        show(() -> ((Supplier<?>) null).get());
    }

    static void others() {
        Object lock = null;
        Integer boxed = null;
        show(() -> {
            synchronized (lock) {
                System.out.println("locked");
            }
        });
        show(() -> {
            throw null;
        });
        show(() -> System.out.println(boxed + 1));
        show(() -> {
            throw new NullPointerException();
        });
        show(() -> System.arraycopy(null, 0, null, 0, 0));
        show(() -> {
            for (String word : new String[] {"a", null}) {
                switch (word.length()) {
                    case 1 -> word = "b";
                    default -> System.out.println(word);
                }
            }
        });
    }

    public static void main(String[] args) {
        arrays();
        paths();
        others();
    }
}
