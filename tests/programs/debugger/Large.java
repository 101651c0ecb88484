import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Values too large to read whole, and recursions too deep to leave frame by frame. */
public class Large {
    static int descend(int depth, int failsAt) {
        if (depth == 0) {
            return bottom();
        }
        int below;
        try {
            below = descend(depth - 1, failsAt);
        } catch (ArithmeticException e) {
            below = depth == failsAt + 50 ? 0 : 1 / (depth - depth);
        }
        return below + 1 / (depth == failsAt ? 0 : 1);
    }

    static int bottom() {
        return 0;
    }

    public static void main(String[] args) {
        String latin = "ab".repeat(500_000), wide = "\u20ac".repeat(300_000);
        List<String> texts = List.of(latin, "short", wide);
        Map<String, Integer> hashed = new HashMap<>(), recent = new LinkedHashMap<>(16, 1, true);
        Map<Long, Integer> sorted = new TreeMap<>();
        List<Integer> linked = new LinkedList<>();
        for (int i = 0; i < 2000; i++) {
            hashed.put("key " + i, i);
            recent.put("key " + i, i);
            sorted.put((long) -i, i);
            linked.add(i);
        }
        System.out.println(descend(1000, -1));
        System.out.println(descend(1000, 100));
    }
}
