/** The exceptions that instructions throw, with their messages and stack traces, and an uncaught one. */
public class Throwing {
    interface Action {
        void run() throws Exception;
    }

    static class Broken {
        static int value = 1 / Integer.parseInt("0");
    }

    static void attempt(Action action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (Throwable e) {
            System.out.println(e);
            System.out.println(e.getStackTrace()[0]);
        }
    }

    static synchronized int tidy(int[] log) {
        try {
            try {
                return log[5];
            } finally {
                log[0]++;
            }
        } catch (IllegalStateException e) {
            return -1;
        } finally {
            log[1]++;
        }
    }

    public static void main(String[] args) {
        int zero = args.length;
        int[] ints = new int[2];
        Object[] strings = new String[2];
        Object number = 1;
        attempt(() -> ints[0] = 1 / zero);
        attempt(() -> ints[0] = (int) (1L % zero));
        attempt(() -> ints[zero - 1]++);
        attempt(() -> strings[0] = number);
        attempt(() -> ((String) number).length());
        attempt(() -> strings[1].hashCode());
        attempt(() -> new int[zero - 3].clone());
        attempt(() -> new int[zero][-2].clone());
        attempt(() -> number.notify());
        attempt(() -> System.arraycopy(ints, 1, ints, 0, 2));
        attempt(() -> System.arraycopy(ints, 0, ints, -1, 1));
        attempt(() -> System.arraycopy(ints, 0, strings, 0, 1));
        attempt(() -> System.arraycopy(number, 0, strings, 0, 1));
        attempt(() -> System.arraycopy(new Object[] {"s", number}, 0, strings, 0, 2));
        attempt(() -> System.arraycopy(new Integer[] {1}, 0, strings, 0, 1));
        attempt(() -> "text".charAt(zero + 4));
        attempt(() -> Broken.value++);
        attempt(() -> Broken.value++);
        attempt(() -> tidy(ints));
        System.out.println(ints[0] + ints[1] + (Thread.holdsLock(Throwing.class) ? 100 : 0));
        attempt(() -> {
            synchronized (ints) {
                throw null;
            }
        });
        System.out.println(Thread.holdsLock(ints));
        throw new IllegalStateException("outer", new Error("inner"));
    }
}
