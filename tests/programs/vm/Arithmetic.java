/** Every arithmetic bytecode on the values where machines and Java disagree, with variable and constant operands. */
public class Arithmetic {
    static final int[] INTS = {0, 1, -1, 7, -7, 31, 32, 33, 32767, -32768, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, 63, 64, 1L << 32, -(1L << 40) + 3, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] DOUBLES = {0, -0.0, 1.5, -2.5, 3e9, -3e9, 1e19, -1e19, 1e300, Double.MIN_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 2147483647.0, -2147483648.0, 0x1p63};
    static long digest;

    static void see(long... values) {
        for (long value : values) digest = digest * 1000003 + value;
    }

    static void see(double a, double b, double c, double d, double e) {
        for (double value : new double[] {a, b, c, d, e}) see(Double.doubleToLongBits(value));
    }

    static void see(boolean... values) {
        for (boolean value : values) see(value ? 1 : 0);
    }

    static void report(String what) {
        System.out.print(what);
        System.out.println(digest);
    }

    // Dividends near a multiple of the divisor are where a rounded quotient misleads.
    static void remainders() {
        java.util.Random random = new java.util.Random(3);
        long hash = 0;
        for (int i = 0; i < 5000; i++) {
            double y = Math.scalb(random.nextDouble() - 0.5, i % 5 == 0 ? -1060 : random.nextInt(200) - 100);
            double x = y * (random.nextLong() >> random.nextInt(64));
            for (double near : new double[] {x, Math.nextUp(x), Math.nextDown(x), x * 0.7}) {
                hash = hash * 31 + Double.doubleToLongBits(near % y) + Float.floatToIntBits((float) near % (float) y);
            }
        }
        System.out.println(hash);
    }

    public static void main(String[] args) {
        remainders();
        for (int x : INTS) {
            see(-x, (byte) x, (char) x, (short) x, x + 32767, x - 32768, x + 32768, x - -32768, 5 - x, 5 * x, x / -1, x % -1,
                x / 8, x % 10, x << 33, x >> 31, x >>> 1, 1 << x, 0xff & x, x - Integer.MIN_VALUE);
            see((float) x, (double) x, 0, 0, 0);
            see(x < 0, x <= 0, x > 7, x >= 65536, 3 < x, x == Integer.MIN_VALUE);
            for (int y : INTS) {
                see(x + y, x - y, x * y, x & y, x | y, x ^ y, x << y, x >> y, x >>> y);
                see(x < y, x <= y, x == y, x != y, x >= y, x > y);
                if (y != 0) see(x / y, x % y);
            }
        }
        report("int ");
        for (long x : LONGS) {
            see(-x, (int) x, x + 1, 1 - x, x * (1L << 35), x / -1, x % -1, x / 1000, x << 65, x >> 63, x >>> 1);
            see((float) x, (double) x, 0, 0, 0);
            see(x < 0, x > 1L << 32, x == -1);
            for (long y : LONGS) {
                see(x + y, x - y, x * y, x & y, x | y, x ^ y, x << y, x >> y, x >>> y, Long.compare(x, y));
                see(x < y, x <= y, x == y, x != y, x >= y, x > y);
                if (y != 0) see(x / y, x % y);
            }
        }
        report("long ");
        for (double x : DOUBLES) {
            float f = (float) x;
            see((int) x, (long) x, (int) f, (long) f);
            see(-x, -f, x * 0.1, 0.1f * f, 1 / x);
            for (double y : DOUBLES) {
                float g = (float) y;
                see(x + y, x - y, x * y, x / y, x % y);
                see(f + g, f - g, f * g, f / g, f % g);
                see(x < y, x <= y, x == y, x != y, x >= y, x > y, f < g, f <= g, f == g, f != g, f >= g, f > g);
            }
        }
        report("floating ");
    }
}
