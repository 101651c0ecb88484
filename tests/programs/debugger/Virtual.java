/** Uses reflection so that it compiles for Java 17, which has no virtual threads. */
public class Virtual {
    static int work(int amount) {
        int doubled = amount * 2;
        Thread.yield();
        return doubled;
    }

    public static void main(String[] args) throws Exception {
        Runnable task = () -> System.out.println(work(21));
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
    }
}
