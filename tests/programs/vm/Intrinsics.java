// skip: stressed, because it allocates thousands of arrays
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Supplier;

/** The library methods that the VM replaces, on seeded random arguments, valid and not. */
public class Intrinsics {
    static final Random RANDOM = new Random(7);
    static long digest;

    static void see(Supplier<Object> value) {
        Object seen;
        try {
            seen = value.get();
        } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
            seen = e.getClass().getName();
        }
        for (char c : String.valueOf(seen).toCharArray()) digest = digest * 1000003 + c;
    }

    static String text() {
        char[] chars = new char[RANDOM.nextInt(1 << RANDOM.nextInt(10))];
        for (int i = 0; i < chars.length; i++) chars[i] = (char) ('a' + RANDOM.nextInt(3));
        if (chars.length > 0) chars[RANDOM.nextInt(chars.length)] = "ab\u00e9\u20ac".charAt(RANDOM.nextInt(4));
        return new String(chars);
    }

    static void strings() {
        String a = text(), b = RANDOM.nextBoolean() ? text() : a.substring(0, RANDOM.nextInt(a.length() + 1));
        int at = RANDOM.nextInt(a.length() + 4) - 2, c = "ac\u00e9\u20ac".charAt(RANDOM.nextInt(4));
        see(() -> a.hashCode() + " " + a.equals(b) + a.compareTo(b) + a.startsWith(b, at) + a.endsWith(b));
        see(() -> a.indexOf(b, at) + " " + a.indexOf(c, at) + " " + a.lastIndexOf(c, at) + " " + a.indexOf(b));
        see(() -> a.charAt(at));
        see(() -> new StringBuilder(a).append(b).append((char) c).reverse());
        see(() -> new String(a.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).equals(a));
        see(() -> StandardCharsets.UTF_8.encode(java.nio.CharBuffer.wrap(a.toCharArray())).hashCode());
        char[] x = a.toCharArray(), y = b.toCharArray();
        byte[] p = a.getBytes(StandardCharsets.ISO_8859_1), q = b.getBytes(StandardCharsets.ISO_8859_1);
        see(() -> Arrays.hashCode(x) + " " + Arrays.hashCode(p) + Arrays.equals(x, y) + Arrays.mismatch(x, y) + Arrays.compare(p, q));
        see(() -> {
            Arrays.fill(x, at, y.length, 'z');
            Arrays.fill(p, at, q.length, (byte) -1);
            return new String(x) + Arrays.toString(p);
        });
    }

    static void numbers() {
        long n = RANDOM.nextLong() >> RANDOM.nextInt(64) << RANDOM.nextInt(64), m = RANDOM.nextLong();
        double d = n / 8.0;
        see(() -> Arrays.toString(new long[] {Long.numberOfLeadingZeros(n), Long.numberOfTrailingZeros(n), Long.bitCount(n),
            Integer.numberOfLeadingZeros((int) n), Integer.numberOfTrailingZeros((int) n), Integer.bitCount((int) n), Math.multiplyHigh(n, m)}));
        see(() -> Arrays.hashCode(new double[] {Math.sqrt(d), Math.floor(d), Math.ceil(d), Math.rint(d), Math.fma(d, 0.1, m), Math.fma((float) d, 3f, m)}));
        int[] ints = RANDOM.ints(RANDOM.nextInt(100)).toArray();
        long[] longs = new long[ints.length];
        Arrays.fill(longs, n);
        see(() -> Arrays.hashCode(ints) + " " + Arrays.hashCode(longs));
        BigInteger a = new BigInteger(RANDOM.nextInt(1500), RANDOM), b = new BigInteger(RANDOM.nextInt(300), RANDOM).setBit(0);
        see(() -> a.multiply(b).hashCode() + " " + a.multiply(a).hashCode() + " " + a.modPow(BigInteger.valueOf(65537), b).hashCode());
    }

    public static void main(String[] args) {
        for (int round = 0; round < 1000; round++) strings();
        System.out.println(digest);
        for (int round = 0; round < 500; round++) numbers();
        System.out.println(digest);
    }
}
