// options: -Xmx16m -Xss512k
// skip: stressed, because each of its many allocations would collect a full heap
import java.util.ArrayList;
import java.util.List;

/** Running out of stack or heap can be caught, again and again, and the program goes on. */
public class Exhaustion {
    static int depth;

    static synchronized void dive() {
        depth++;
        dive();
    }

    static void fill() {
        List<long[]> hoard = new ArrayList<>();
        while (true) hoard.add(new long[100]);
    }

    public static void main(String[] args) {
        for (int round = 0; round < 6; round++) {
            try {
                depth = 0;
                dive();
            } catch (StackOverflowError e) {
                System.out.println(e + " " + (depth > 2000) + " " + e.getStackTrace().length + " " + Thread.holdsLock(Exhaustion.class));
            }
            try {
                fill();
            } catch (OutOfMemoryError e) {
                System.out.println(e);
            }
        }
        try {
            System.out.println(new long[Integer.MAX_VALUE].length);
        } catch (OutOfMemoryError e) {
            System.out.println(e);
        }
    }
}
