import java.util.ArrayList;
import java.util.List;

/** One busy but harmless allocating line, and two that leak in the ratio 70 to 30. */
public class Leak {
    static final List<byte[]> hoard = new ArrayList<>();
    static Object scratch;

    static byte[] most() {
        return new byte[700 - 12];
    }

    static byte[] some() {
        return new byte[100 - 12];
    }

    static void busy() {
        for (int i = 0; i < 20; i++) scratch = new byte[200];
    }

    public static void main(String[] args) {
        StringBuilder local = new StringBuilder("held by a local");
        while (local.length() > 0) {
            busy();
            hoard.add(most());
            for (int i = 0; i < 3; i++) hoard.add(some());
        }
    }
}
