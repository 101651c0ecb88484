import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import javax.management.ObjectName;

/** Makes objects whose sizes depend on how the JVM packs fields, prints its class histogram, and dumps itself. */
public class Layouts {
    static class Empty {}

    static class OneByte {
        byte a;
    }

    static class InGap extends OneByte {
        long b;
        short c;
    }

    static class Mixed extends InGap {
        Object d;
        boolean e;
        double f;
    }

    static class Deep extends Mixed {
        char g;
        Object h, i;
    }

    static final List<Object> kept = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        for (int n = 0; n < 40; n++) {
            kept.addAll(List.of(new Empty(), new OneByte(), new InGap(), new Mixed(), new Deep(), new Empty[n], new float[n]));
        }
        Object histogram = ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {null}, new String[] {String[].class.getName()});
        Dumper.dump(args[0]);
        System.out.println(histogram);
    }
}
