/** Expressions in which an operand is on the stack while its variable changes, and every shape of dup. */
public class Operands {
    int count;
    long total;
    Object link;
    static long shared;

    static String list(Object a, long b, Object c, double d, Object e, int f, long g, Object h) {
        return new StringBuilder().append(a).append(b).append(c).append(d).append(e).append(f).append(g).append(h).toString();
    }

    static Object fresh() {
        return new StringBuilder("fresh");
    }

    static int pick(int key) {
        switch (key) {
            case -1000: return 1;
            case 0: return 2;
            case 77: return 3;
            case Integer.MAX_VALUE: return 4;
            case Integer.MIN_VALUE: return 5;
            default:
        }
        switch (key) {
            case 1: case 2: return 6;
            case 4: return 7;
            default: return key > 0 ? 8 : key;
        }
    }

    public static void main(String[] args) {
        int i = args.length + 3;
        long j = i;
        System.out.println(i + i++ + (i = 10) + i-- + (i += 5) * i);
        System.out.println(j + j++ + (j = j * 3) + j + (j <<= 33) + j);
        Object a = "a", b = "b";
        System.out.println(list(a, j, a = b, i, a, i++, j = 1L << 40, b = fresh()));
        System.out.println(list(b, 1, b = fresh(), 2, i > 0 ? fresh() : a, i, j, null));

        Operands o = new Operands();
        int[] ints = {1, 2, 3};
        long[] longs = {1, 2, 3};
        Object[] objects = new Object[2];
        i = 0;
        System.out.println(o.count++ + ++o.count + (o.count += o.count) + ints[i++]++ + (ints[i] += ints[i = 2]));
        System.out.println(o.total++ + ++o.total + (o.total *= 7) + longs[--i]++ + (longs[i] <<= 40) + shared++ + ++shared);
        System.out.println(objects[0] = o.link = a = objects[1] = fresh());

        int sum = 0;
        do sum += i; while (++i < 100 && sum != -1);
        do sum ^= (int) j; while ((j >>= 1) > 0);
        for (int k = 1000; k > 0; k -= 333) sum += k;
        System.out.println(sum);
        for (int key : new int[] {-1000, -999, 0, 1, 2, 3, 4, 5, 77, Integer.MAX_VALUE, Integer.MIN_VALUE}) System.out.println(pick(key));

        int[][][] cube = new int[2][i - 97][];
        System.out.println(cube[1].length + (cube[1][2] == null ? 10 : 20));
    }
}
