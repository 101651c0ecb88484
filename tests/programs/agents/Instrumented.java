import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Arrays;

/** A Java agent and the program that it works on. With a jar as its argument, it loads the agent into itself. */
public class Instrumented {
    static Instrumentation instrumentation;

    static class Greeter {
        static String greet() {
            return "word-0";
        }
    }

    record Replacer(String className, String from, String to) implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
            return className.equals(name) ? replace(bytes) : null;
        }

        byte[] replace(byte[] bytes) {
            return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
        }
    }

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options);
        instrumentation = given;
    }

    public static void agentmain(String options, Instrumentation given) {
        instrumentation = given;
    }

    /** Calls often enough for the method to be compiled into its caller. */
    static String greetOften() {
        String last = null;
        for (int i = 0; i < 300_000; i++) last = Greeter.greet();
        return last;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
            self.loadAgent(args[0]);
            self.detach();
        }
        String greeter = "Instrumented$Greeter";
        Replacer once = new Replacer(greeter, "word-0", "word-1"), again = new Replacer(greeter, "word-1", "word-2");
        instrumentation.addTransformer(again, true);
        instrumentation.addTransformer(once, false);
        System.out.println("loaded " + greetOften());

        instrumentation.removeTransformer(again);
        instrumentation.retransformClasses(Greeter.class);
        System.out.println("retransformed " + greetOften());

        byte[] original = Instrumented.class.getResourceAsStream(greeter + ".class").readAllBytes();
        instrumentation.redefineClasses(new ClassDefinition(Greeter.class, new Replacer(greeter, "word-0", "word-3").replace(original)));
        System.out.println("redefined " + greetOften());
        try {
            instrumentation.redefineClasses(new ClassDefinition(Greeter.class, new Replacer(greeter, "greet", "wave_").replace(original)));
        } catch (UnsupportedOperationException e) {
            System.out.println(e.getClass());
        }

        instrumentation.addTransformer(new Replacer("java/util/Optional", "Optional.empty", "Optional.blank"), true);
        instrumentation.retransformClasses(Arrays.stream(instrumentation.getAllLoadedClasses())
            .filter(instrumentation::isModifiableClass).toArray(Class<?>[]::new));
        System.out.println(java.util.Optional.empty());
        System.out.println(instrumentation.isModifiableClass(int[].class) + " " + instrumentation.getObjectSize(new long[2]));
    }
}
