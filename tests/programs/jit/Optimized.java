import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Methods whose compiled form the tests look at. */
public class Optimized {
  record Point(int x, int y) {}

  static int counted(int[] numbers) {
    int sum = 0;
    for (int i = 0; i < numbers.length; i++) sum += numbers[i];
    return sum;
  }

  static int temporary(int x) {
    Point point = new Point(x, x + 1);
    synchronized (point) {
      return point.x() * point.y();
    }
  }

  static int iterated(List<Integer> numbers) {
    int[] sum = {0};
    for (int n : numbers) ((Runnable) () -> sum[0] += n).run();
    return sum[0];
  }

  static int divided(int x) {
    return x / 7 + x % 10;
  }

  static int narrowed(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) bytes[i] += i;
    return bytes[0];
  }

  static int ignored(int x) {
    try {
      return 1 / (x & 1) - 1;
    } catch (ArithmeticException e) {
      return 0;
    }
  }

  public static void main(String[] args) {
    List<Integer> list = new ArrayList<>(List.of(1, 2, 3));
    long sum = 0;
    for (int i = 0; i < 20_000; i++) sum += counted(Arrays.copyOf(new int[] {i, 1}, 40)) + temporary(i) + iterated(list) + divided(i);
    for (int i = 0; i < 20_000; i++) sum += narrowed(new byte[40]) + ignored(i);
    System.out.println(sum);
  }
}
