import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** Dumps a heap of some 10 MB to the file named, and goes on. */
public class Dumper {
    static final byte[][] ballast = new byte[100][100_000];

    public static void main(String[] args) {
        try {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
            System.out.println("dumped");
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }
        System.out.println("unharmed");
    }
}
