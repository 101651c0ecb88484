import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
/** Call sites, dynamic constants and method-handle constants. */
public class DynamicLinkage {
    static final String RUN = "public static run ()Ljava/lang/Object;";
    static final AtomicInteger calls = new AtomicInteger();
    static final CyclicBarrier bothLinking = new CyclicBarrier(2);
    static final MutableCallSite mutable = new MutableCallSite(MethodHandles.constant(Object.class, "first"));

    /** Bootstraps both sites and constants; the name says what to do. */
    public static Object bootstrap(Lookup lookup, String name, Object type, Object... arguments) throws Exception {
        int call = calls.incrementAndGet();
        Object value = switch (name) {
            case "race" -> bothLinking.await() >= 0 ? call : null;
            case "arguments" -> Arrays.deepToString(arguments);
            case "first" -> arguments[0];
            case "throw" -> throw new Exception("call " + call);
            case "error" -> throw new AssertionError("call " + call);
            case "nothing" -> null;
            default -> call;
        };
        if (!(type instanceof MethodType site)) {
            return value;
        }
        MethodHandle constant = MethodHandles.dropArguments(MethodHandles.constant(Object.class, value), 0, site.parameterList());
        return name.equals("mutable") ? mutable : new ConstantCallSite(constant);
    }

    static final Handle BOOTSTRAP = new Handle(Opcodes.H_INVOKESTATIC, "DynamicLinkage", "bootstrap",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;", false);

    static ConstantDynamic constant(String name, String type, Object... arguments) {
        return new ConstantDynamic(name, type, BOOTSTRAP, arguments);
    }

    static ClassMaker.Loader loading(Object constant) {
        return new ClassMaker.Loader(ClassMaker.type("public A").method(RUN, method -> {
            method.visitLdcInsn(constant);
            method.visitInsn(Opcodes.ARETURN);
        }));
    }

    static ClassMaker.Loader calling(String name, int parameters, Object... arguments) {
        return new ClassMaker.Loader(ClassMaker.type("public A").method(RUN, method -> {
            for (int i = 0; i < parameters; i++) {
                method.visitInsn(Opcodes.ICONST_1);
            }
            method.visitInvokeDynamicInsn(name, "(" + "I".repeat(parameters) + ")Ljava/lang/Object;", BOOTSTRAP, arguments);
            method.visitInsn(Opcodes.ARETURN);
            method.visitMaxs(parameters + 1, 0);
        }));
    }

    static void runTwice(String label, ClassMaker.Loader loader) {
        System.out.println(label + ": " + ClassMaker.outcome(() -> loader.run("A")));
        // Whether a remembered error has a cause is left to the VM.
        System.out.println("again: " + ClassMaker.outcome(() -> loader.run("A")).split(" <- ")[0]);
    }

    static void race(ClassMaker.Loader loader) throws InterruptedException {
        System.out.println("results of a race: " + Initialization.together(2, number -> loader.run("A")).stream().distinct().count());
    }

    public static void main(String[] args) throws Throwable {
        for (String name : new String[] {"count", "nothing", "throw", "error"}) {
            runTwice("constant " + name, loading(constant(name, "Ljava/lang/Object;")));
            runTwice("site " + name, calling(name, 0));
        }
        runTwice("arguments", calling("arguments", 0, 1, 2L, 3f, 4d, "five", Type.getType("[I"), Type.getMethodType("(J)V"),
                constant("first", "I", 7), constant("first", "D", 8d), constant("nothing", "LA;")));
        runTwice("one null", calling("arguments", 0, constant("nothing", "LA;")));
        runTwice("widest call", calling("count", 253));
        runTwice("missing type", loading(Type.getMethodType("(LMissing;)V")));
        runTwice("handle", loading(new Handle(Opcodes.H_INVOKEINTERFACE, "java/util/List", "size", "()I", true)));
        runTwice("polymorphic handle", loading(new Handle(Opcodes.H_INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invoke", "(I)J", false)));
        runTwice("private handle", loading(new Handle(Opcodes.H_GETFIELD, "java/lang/String", "hash", "I", false)));
        runTwice("missing handle", loading(new Handle(Opcodes.H_INVOKESTATIC, "A", "absent", "()V", false)));
        race(calling("race", 0));
        race(loading(constant("race", "Ljava/lang/Object;")));

        ClassMaker.Loader loader = calling("mutable", 0);
        runTwice("mutable", loader);
        mutable.setTarget(MethodHandles.constant(Object.class, "second"));
        runTwice("mutable", loader);
    }
}
