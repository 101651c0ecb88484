import java.io.InputStream;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

// skip: stressed, because it defines thousands of classes
// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
/**
 * Changes a few bytes of a class file at random, and says whether the result is accepted. An accepted class is then
 * run. The arguments are the first seed and the number of files.
 */
public class DamagedClasses {
    /** Has most kinds of constant, attribute and instruction, but no loop. */
    public static class Subject implements Serializable, Cloneable {
        static final long BIG = 1L << 40;
        static final String NAME = "subj\u00e9ct";
        private final List<String> items;
        double weight = 2.5;

        Subject(int size) throws IllegalStateException {
            items = size > 0 ? List.of(NAME, "x" + size) : null;
        }

        private long mix(long a, float b, Object c) {
            int[][] grid = new int[2][3];
            grid[1][2] += (int) (a++ * b + weight);
            switch (grid[1][2] & 3) {
                case 0: a ^= BIG; break;
                case 1: case 2: a = c instanceof String s ? s.length() : -a; break;
                default: weight--;
            }
            switch ((int) a) {
                case -1000: case 1000: return 0;
                default: return a % 7;
            }
        }

        public static Object run() {
            Subject subject = new Subject(NAME.length() > 3 ? 1 : 0);
            Supplier<Object> first = () -> subject.items.get(0);
            try {
                synchronized (subject) {
                    return new Object[] {subject.mix(3, 1.5f, first.get()), subject.clone(), Subject.class};
                }
            } catch (CloneNotSupportedException | ArithmeticException e) {
                return e;
            } finally {
                subject.weight = 0;
            }
        }
    }

    static byte[] damage(byte[] original, Random random) {
        byte[] file = original.clone();
        for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
            // The second half holds the code.
            int at = file.length - 1 - random.nextInt(random.nextInt(3) == 0 ? file.length : file.length / 2);
            switch (random.nextInt(4)) {
                case 0 -> file[at] = (byte) random.nextInt(256);
                case 1 -> file[at] ^= 1 << random.nextInt(8);
                case 2 -> file[at] += random.nextBoolean() ? 1 : -1;
                default -> file[at] = original[random.nextInt(original.length)];
            }
        }
        return file;
    }

    static boolean isAccepted(byte[] file) {
        ClassMaker.Loader loader = new ClassMaker.Loader();
        Class<?> subject;
        try {
            subject = Class.forName(loader.define(null, file).getName(), true, loader);
        } catch (LinkageError | SecurityException | ClassNotFoundException rejected) {
            return false;
        }
        ClassMaker.outcome(() -> {
            for (Method method : subject.getDeclaredMethods()) {
                ClassMaker.outcome(method::toGenericString);
            }
            ClassMaker.outcome(() -> subject.getModifiers() + subject.getSimpleName() + subject.getNestHost());
            return subject.getMethod("run").invoke(null);
        });
        return true;
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        int count = args.length > 1 ? Integer.parseInt(args[1]) : 2000;
        byte[] original;
        try (InputStream in = DamagedClasses.class.getResourceAsStream("DamagedClasses$Subject.class")) {
            original = in.readAllBytes();
        }
        for (int seed = first; seed < first + count; seed++) {
            if (isAccepted(damage(original, new Random(seed * 0x9e3779b97f4a7c15L)))) {
                System.out.println(seed + " is accepted");
            }
        }
    }
}
