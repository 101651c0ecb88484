import java.util.Random;

/** Writes the source of a class Generated, whose run() computes at random with locals, fields, arrays and calls. */
class RandomProgram {
    private static final int METHOD_COUNT = 4;
    private static final String FRAME = """
        class Node {
            int count; long total; byte small; char letter; double real; volatile boolean flag; Node next;
        }

        // Debuggers are told to step over this class.
        class Skipped {
            static void work() {
                for (int i = 0; i < 40_000; i++) Generated.numbers[i & 3] += i;
            }

            static void inThread() {
                Thread worker = new Thread(() -> { Generated.root = new Node(); Generated.wide += 7; System.gc(); });
                worker.start();
                try {
                    worker.join();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        }

        public class Generated {
            static int counter;
            static long wide;
            static short tiny;
            static Node root = new Node();
            static int[] numbers = new int[4];
            static long[] longs = new long[4];
            static byte[] bytes = new byte[4];
            static Node[] nodes = new Node[4];

            public static void main(String[] args) {
                Skipped.work();
                run();
                end();
            }

            static void run() {
                for (int round = 0; round < 2; round++) counter += m0(round, 5L, root);
            }

            static void end() {}
        %s}
        """;

    private final Random random;
    private int method, names;

    RandomProgram(long seed) {
        random = new Random(seed);
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String integer(int depth) {
        if (depth == 0) return pick("a", "b", "counter", "node.count", "numbers[a & 3]", "bytes[b & 3]", "(int) c", "3", "70000");
        return switch (random.nextInt(5)) {
            case 0 -> "(" + condition() + " ? " + integer(depth - 1) + " : " + integer(0) + ")";
            case 1 -> method + 1 < METHOD_COUNT ? "m" + (method + 1) + "(" + integer(0) + ", c, node)" : "a++";
            case 2 -> "(b = " + integer(depth - 1) + ")";
            default -> "(" + integer(depth - 1) + pick(" + ", " - ", " * ", " ^ ", " >> ") + integer(0) + ")";
        };
    }

    private String condition() {
        return pick("(a & 1) == 0", "a < b", "c > wide", "node.next != null", "a > 0 && b > 0", "node.flag || a == b");
    }

    private String assignment() {
        return switch (random.nextInt(6)) {
            case 0, 1 -> pick("a", "b", "c", "counter", "wide", "tiny", "node.count", "node.total", "node.small", "node.letter",
                "node.real", "numbers[b & 3]", "longs[a & 3]", "bytes[a & 3]") + " += " + integer(2) + ";";
            case 2 -> pick("a", "b") + " = " + integer(2) + ";";
            case 3 -> pick("node", "root", "node.next", "nodes[a & 3]") + " = " + pick("new Node()", "root", "node") + ";";
            case 4 -> pick("node.flag = " + condition(), "a++", "System.arraycopy(numbers, 0, numbers, 1, 3)",
                "System.arraycopy(nodes, 1, nodes, 0, 2)", "java.util.Arrays.fill(longs, c)") + ";";
            default -> pick("Skipped.work();", "Skipped.inThread();", "b--;", "c <<= 1;", "node.next = null;");
        };
    }

    private String statement(int depth) {
        String name = "v" + names++;
        return switch (depth == 0 ? 9 : random.nextInt(10)) {
            case 0 -> "if (" + condition() + ") " + block(depth) + " else " + block(depth);
            case 1 -> "for (int %1$s = 0; %1$s < 2; %1$s++) ".formatted(name) + block(depth);
            case 2 -> "{ int %1$s = 2; do %2$s while (--%1$s > 0); }".formatted(name, block(depth));
            case 3 -> "switch (a & 3) { case 0: " + block(depth) + " case 1: " + block(depth) + " break; default: b++; }";
            case 4 -> "try { " + block(depth) + pick("a /= b & 1;", "a = numbers[a & 7];", "a = node.next.count;", "a = m3(-1, c, null);")
                + " } catch (RuntimeException " + name + ") " + block(depth) + " finally { tiny++; }";
            case 5 -> "synchronized (root) " + block(depth);
            case 6 -> "{ " + pick("double ", "long ", "float ") + name + " = a; c += " + name + "; }";
            default -> assignment();
        };
    }

    private String block(int depth) {
        StringBuilder text = new StringBuilder("{\n");
        for (int left = 1 + random.nextInt(depth + 1); left > 0; left--) text.append(statement(depth - 1)).append("\n");
        return text + "}";
    }

    String source() {
        StringBuilder methods = new StringBuilder();
        for (method = 0; method < METHOD_COUNT; method++) {
            methods.append("static %s int m%d(int a, long c, Node node) {\nint b = node.count;\n%s\nreturn a + b;\n}\n"
                .formatted(pick("", "synchronized"), method, block(method == 0 ? 3 : 2)));
        }
        return FRAME.formatted(methods);
    }
}
