import java.util.HashMap;
import java.util.Map;

/** What the debugger's benchmarks debug. They find its lines by the comments that name them. */
public class Debuggee {
    static Map<String, Integer> map;
    static long elapsedNanos;

    static long mix(long state) {
        state ^= state << 13;
        state ^= state >>> 7;
        return state ^ state << 17;
    }

    static long work(long rounds) {
        long start = System.nanoTime(); // in work
        long state = 1;
        for (long i = 0; i < rounds; i++) {
            state = mix(state) + i; // in loop
        }
        elapsedNanos = System.nanoTime() - start;
        return state;
    }

    static void call(long rounds) {
        long state = work(rounds); // before work
        System.out.println("took " + elapsedNanos + " ns for " + state);
    }

    static void maps(int size) {
        for (int round = 0; round < 5; round++) {
            map = new HashMap<>();
            for (int i = 0; i < size; i++) {
                map.put("key " + i, i * 1000);
            }
            stop();
        }
    }

    static void stop() {
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[1]);
        switch (args[0]) {
            case "call" -> call(size);
            default -> maps((int) size);
        }
    }
}
