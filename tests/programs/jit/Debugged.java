/** Gets hot, and only then reaches the places where the tests stop it. */
public class Debugged {
  record Box(int value) {}

  static int total;
  static int rare;

  static int inlined(int n) {
    Box box = new Box(n);
    int unused = n * 3;
    if (n == 50_000) {
      rare = box.value();
    }
    if (n % 1000 == 999) throw new IllegalStateException("at " + n);
    return box.value() & 1;
  }

  public static void main(String[] args) {
    for (int i = 0; i < 100_000; i++) {
      long doubled = 2L * i;
      try {
        total += inlined(i);
      } catch (IllegalStateException e) {
        total--;
      }
    }
    System.out.println("total " + total + " rare " + rare);
  }
}
