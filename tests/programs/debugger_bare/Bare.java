/** Compiled without a table of local variables. */
public class Bare {
    static double scale(long count, String unit) {
        int digits = unit.length();
        if (count > 100) {
            String unused = unit + count;
            digits += unused.length();
        }
        double factor = digits * 1.5;
        Object label = unit;
        return count * factor + label.hashCode() % 1;
    }

    public static void main(String[] args) {
        System.out.println(scale(4, "kg"));
    }
}
