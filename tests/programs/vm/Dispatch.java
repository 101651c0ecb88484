import java.util.List;
import java.util.function.Supplier;

/** Call sites that meet one receiver class after another, and the calls that invokedynamic links. */
public class Dispatch {
    interface Shape {
        int sides();

        default String describe() {
            return secret() + sides();
        }

        private String secret() {
            return "sides ";
        }
    }

    interface Solid extends Shape {}

    abstract static class Base implements Solid {
        private int weight = 3;
        boolean flag = true;

        int weight() {
            return weight;
        }
    }

    static class Triangle extends Base {
        public int sides() {
            return 3;
        }
    }

    static class Square extends Base {
        public int sides() {
            return 4;
        }

        int weight() {
            return super.weight() * 2;
        }

        public String describe() {
            return "square with " + super.describe();
        }
    }

    record Polygon(int sides, double length, String name) implements Solid {}

    public static void main(String[] args) {
        long big = 1L << 40;
        Supplier<Solid> captured = () -> () -> (int) (big >> 38) + args.length;
        List<Solid> solids = List.of(new Triangle(), new Triangle(), new Square(), new Polygon(7, 0.5, "x"), captured.get());
        for (int round = 0; round < 3; round++) {
            for (Solid solid : solids) {
                System.out.println(solid.sides() + " " + solid.describe() + " " + (solid instanceof Comparable));
                if (solid instanceof Base base) System.out.println(base.weight() + base.describe() + base.flag + 'c' + big + 1.5f);
            }
        }
        System.out.println(solids.get(3) + " " + solids.get(3).equals(new Polygon(7, 0.5, "x")) + solids.get(3).hashCode());
        System.out.println(solids.stream().mapToInt(Shape::sides).filter(n -> n > 3).sum());
    }
}
