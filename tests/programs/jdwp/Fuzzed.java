/** What the fuzzer of JDWP commands debugs. A native thread calls tick() for ever. */
public class Fuzzed {
    static Fuzzed instance = new Fuzzed();
    static int[] numbers = new int[4];
    static Object[] objects = {"text", null};
    static String text = "text";
    static Throwable failure = new IllegalStateException();
    long total;
    Object held;

    static void tick() {
        synchronized (Fuzzed.class) {
            instance.add(numbers[1], objects[0]);
        }
    }

    int add(int n, Object object) {
        for (int i = 0; i < 3; i++) total += half(n + i);
        held = object;
        return numbers[0]++;
    }

    static double half(long n) {
        return n / 2.0;
    }
}
