import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** Repeats its input until the end, or spins for ever after the line "spin". */
public class Echo {
    static volatile long turns;

    static void spin() {
        System.out.println("spinning");
        while (turns >= 0) {
            turns++;
        }
    }

    public static void main(String[] args) throws IOException {
        System.out.println("ready " + String.join("|", args));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            if (line.equals("spin")) {
                spin();
            }
            System.out.println("got " + line);
        }
    }
}
