/** Called by tests/e2e/jni/native/embedder.c. */
public class Embedded {
  static int run(String text) {
    System.out.println(text + " " + System.getProperty("greeting") + " on " + Thread.currentThread().getName());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("shutdown hook")));
    Thread main = Thread.currentThread();
    new Thread(() -> {
      try {
        main.join();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      System.out.println("outlived main");
    }).start();
    return text.length();
  }

  static void exit() { System.exit(7); }
}
