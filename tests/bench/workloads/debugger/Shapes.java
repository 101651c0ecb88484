import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/** Programs of unusual shapes. Each builds its shape and then calls stop() a few times. */
public class Shapes {
    enum Level { LOW, HIGH }

    record Order(int id, String item, Level level) {
    }

    static List<Order> orders = new ArrayList<>(List.of(new Order(1, "tea", Level.LOW)));
    static int[] array;
    static String text;
    static Map<String, Integer> map = new HashMap<>(Map.of("key 5", 5));
    static Map<Integer, Integer> tree = new TreeMap<>();
    static List<Integer> chain = new LinkedList<>();
    static int count;

    static int stop(int round) {
        int twice = round * 2;
        count++;
        twice += half(twice);
        count++;
        return twice;
    }

    static int half(int number) {
        int result = number / 2;
        return result;
    }

    static void stops() {
        for (int round = 0; round < 20; round++) {
            stop(round);
        }
    }

    static int recurse(int depth, String label) {
        if (depth == 0) {
            return stop(0);
        }
        return recurse(depth - 1, label) + 1;
    }

    static void fill(int size) {
        for (int i = 0; i < size; i++) {
            map.put("key " + i, i);
            tree.put(i, i);
            chain.add(i);
        }
    }

    static void threads(int count) {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> {
                while (true) {
                    LockSupport.park();
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        int size = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "array" -> array = new int[size];
            case "text" -> text = "x".repeat(size);
            case "map" -> fill(size);
            case "stack" -> recurse(size, "deep");
            case "threads" -> threads(size);
            case "classes" -> {
                for (int i = 0; i < size; i++) {
                    Class.forName("many.C" + Integer.toString(1_000_000 + i).substring(1));
                }
            }
            default -> { }
        }
        stops();
    }
}
