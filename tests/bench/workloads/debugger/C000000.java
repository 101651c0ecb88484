package many;

/** The benchmark copies this class under many names of the same length. */
public class C000000 {
    static int value;

    static void run() {
        value++;
    }
}
