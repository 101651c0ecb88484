import static java.lang.Math.abs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Expressions {
    enum Mode { FAST, SLOW }

    static class Base {
        int hidden = 1;

        String who() {
            return "base";
        }
    }

    static class Derived extends Base {
        int hidden = 2;
        long extra = 1L << 40;

        @Override
        String who() {
            return "derived";
        }
    }

    static class Lazy {
        static int limit = Integer.parseInt("99");
    }

    class Inner {
        int own = 5;

        void visit(int captured) {
            new Runnable() {
                @Override
                public void run() {
                    counter += captured + own;
                }
            }.run();
        }
    }

    static int counter = 10;
    String label = "outer";

    static String pick(int value) { return "int"; }
    static String pick(long value) { return "long"; }
    static String pick(Integer value) { return "Integer"; }
    static String pick(Object value) { return "Object"; }
    static String pick(String first, Object... rest) { return "varargs " + rest.length; }
    static String either(String value) { return "String"; }
    static String either(List<?> value) { return "List"; }

    static int thrower() {
        throw new UnsupportedOperationException("no");
    }

    public static void main(String[] args) {
        int small = abs(-7);
        byte tiny = 1;
        Integer boxed = 40;
        String name = "tea", nothing = null;
        int[] numbers = {1, 2, 3};
        Object any = new Derived();
        Base base = new Derived();
        Mode mode = Mode.FAST;
        List<String> words = new ArrayList<>(List.of("one", "two"));
        Map<Integer, String> names = new HashMap<>(Map.of(1, "uno"));
        new Expressions().new Inner().visit(3);
        System.out.println(small + " " + tiny + " " + boxed + " " + name + " " + numbers[1] + " " + words + " " + counter);
    }
}
