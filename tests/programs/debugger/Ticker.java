import java.nio.file.Files;
import java.nio.file.Path;

/** Ticks until the file that its argument names exists. */
public class Ticker {
    static int ticks;

    static void tick() {
        ticks++;
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println("ticking");
        while (!Files.exists(Path.of(args[0]))) {
            tick();
            Thread.sleep(2);
        }
        System.out.println("finished");
    }
}
