import java.util.List;
import java.util.function.IntSupplier;

public class Flow {
    interface Shape {
        int area();
    }

    static int factorial(int n) {
        if (n <= 1) {
            return 1;
        }
        int rest = factorial(n - 1);
        return n * rest;
    }

    static void fail(String why) {
        throw new IllegalStateException(why);
    }

    static int relay() {
        fail("relayed");
        return 1;
    }

    static String guarded() {
        try {
            relay();
            return "passed";
        } catch (IllegalStateException e) {
            return "caught";
        } finally {
            Flow.rounds++;
        }
    }

    static int rounds;

    static int streams(int offset) {
        List<Integer> numbers = List.of(1, 2);
        int sum = numbers.stream().map(n -> n * 10).mapToInt(m -> m + offset).sum();
        return sum;
    }

    static int nested(int side) {
        Shape square = new Shape() {
            @Override
            public int area() {
                return side * side;
            }
        };
        IntSupplier reference = square::area;
        return reference.getAsInt();
    }

    static int loop() {
        int sum = 0;
        for (int i = 0; i < 5; i++) {
            sum += i;
        }
        return sum;
    }

    public static void main(String[] args) {
        int product = factorial(4);
        String outcome = guarded();
        int streamed = streams(3);
        int area = nested(6);
        int looped = loop();
        System.out.println(product + " " + outcome + " " + streamed + " " + area + " " + looped);
        Companion.greet();
    }
}

class Companion {
    static void greet() {
        System.out.println("hello");
    }
}
