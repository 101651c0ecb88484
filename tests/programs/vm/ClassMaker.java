import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A small assembler, for classes that javac would not write. Every method has four locals and stack slots. */
final class ClassMaker {
    final String name;
    final ClassWriter writer = new ClassWriter(0);
    private final String superName;

    /** The header is modifiers and a name, such as "public final p/A". */
    ClassMaker(int version, String header, String superName, String... interfaces) {
        String[] words = header.split(" ");
        this.name = words[words.length - 1];
        this.superName = superName;
        writer.visit(version, access(words, 1), name, null, superName, interfaces);
    }

    static ClassMaker type(String header, String superName, String... interfaces) {
        return new ClassMaker(Opcodes.V16 + 1, header, superName, interfaces);
    }

    static ClassMaker type(String header) {
        return type(header, "java/lang/Object");
    }

    static ClassMaker anInterface(String name, String... supers) {
        return type("public abstract interface " + name, "java/lang/Object", supers);
    }

    private static int constant(String name) {
        try {
            return Opcodes.class.getField(name.toUpperCase(java.util.Locale.ROOT)).getInt(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(name, e);
        }
    }

    private static int access(String[] words, int following) {
        return Arrays.stream(words, 0, words.length - following).mapToInt(word -> constant("acc_" + word)).sum();
    }

    /** Such as "private static f I". */
    ClassMaker field(String header) {
        String[] words = header.split(" ");
        writer.visitField(access(words, 2), words[words.length - 2], words[words.length - 1], null, null);
        return this;
    }

    ClassMaker method(String header, Consumer<MethodVisitor> body) {
        String[] words = header.split(" ");
        MethodVisitor method = writer.visitMethod(access(words, 2), words[words.length - 2], words[words.length - 1], null, null);
        if (body != null) {
            method.visitCode();
            method.visitMaxs(4, 4);
            body.accept(method);
        }
        return this;
    }

    /** Instructions are separated by commas. "frame LOCALS | STACK" is a stack map frame; see below for more. */
    ClassMaker method(String header, String code) {
        Map<String, Label> labels = new HashMap<>();
        return method(header, method -> {
            for (String instruction : code.split(", ")) {
                assemble(method, instruction.split(" "), name -> labels.computeIfAbsent(name, unused -> new Label()));
            }
        });
    }

    ClassMaker declare(String header) {
        return method(header, (Consumer<MethodVisitor>) null);
    }

    ClassMaker constructor() {
        return method("public <init> ()V", "aload 0, invokespecial " + superName + " <init> ()V, return");
    }

    /** The method that Loader.run calls. */
    ClassMaker run(String code) {
        return method("public static run ()Ljava/lang/Object;", code);
    }

    ClassMaker with(Consumer<ClassWriter> change) {
        change.accept(writer);
        return this;
    }

    private interface Labels {
        Label get(String name);
    }

    private static Object[] frameTypes(String[] words, int from, int to, Labels labels) {
        Map<String, Object> simple = Map.of("top", Opcodes.TOP, "I", Opcodes.INTEGER, "F", Opcodes.FLOAT, "J", Opcodes.LONG,
                "null", Opcodes.NULL, "this", Opcodes.UNINITIALIZED_THIS);
        return Arrays.stream(words, from, to).map(word -> word.startsWith("@") ? labels.get(word) : simple.getOrDefault(word, word))
                .toArray();
    }

    private static void assemble(MethodVisitor method, String[] words, Labels labels) {
        String op = words[0];
        if (op.startsWith("@")) {
            method.visitLabel(labels.get(op));
        } else if (op.equals("frame")) {
            int bar = Arrays.asList(words).indexOf("|");
            Object[] locals = frameTypes(words, 1, bar, labels);
            Object[] stack = frameTypes(words, bar + 1, words.length, labels);
            method.visitFrame(Opcodes.F_FULL, locals.length, locals, stack.length, stack);
        } else if (op.equals("try")) {
            method.visitTryCatchBlock(labels.get(words[1]), labels.get(words[2]), labels.get(words[3]), words[4]);
        } else if (op.equals("ldc")) {
            method.visitLdcInsn(words[1]);
        } else if (op.startsWith("invoke")) {
            method.visitMethodInsn(constant(op), words[1], words[2], words[3], op.endsWith("interface") || words.length > 4);
        } else if (words.length == 4) {
            method.visitFieldInsn(constant(op), words[1], words[2], words[3]);
        } else if (words.length == 1) {
            method.visitInsn(constant(op));
        } else if (words[1].startsWith("@")) {
            method.visitJumpInsn(constant(op), labels.get(words[1]));
        } else if (op.endsWith("load") || op.endsWith("store") || op.equals("ret")) {
            method.visitVarInsn(constant(op), Integer.parseInt(words[1]));
        } else if (op.equals("newarray")) {
            method.visitIntInsn(Opcodes.NEWARRAY, Integer.parseInt(words[1]));
        } else {
            method.visitTypeInsn(constant(op), words[1]);
        }
    }

    /** Defines its own classes in preference to its parent's. */
    static class Loader extends ClassLoader {
        private final Map<String, byte[]> files = new HashMap<>();

        static {
            registerAsParallelCapable();
        }

        Loader(ClassLoader parent, ClassMaker... classes) {
            super(parent);
            for (ClassMaker maker : classes) {
                files.put(maker.name.replace('/', '.'), maker.writer.toByteArray());
            }
        }

        Loader(ClassMaker... classes) {
            this(ClassMaker.class.getClassLoader(), classes);
        }

        Class<?> define(String name, byte[] file) {
            return defineClass(name, file, 0, file.length);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : files.containsKey(name) ? define(name, files.get(name)) : super.loadClass(name, resolve);
            }
        }

        Object run(String name) throws ReflectiveOperationException {
            return loadClass(name).getMethod("run").invoke(null);
        }
    }

    /** The result, or the first line of what was thrown, without addresses. */
    static String outcome(Callable<?> action) {
        try {
            return String.valueOf(action.call());
        } catch (Throwable thrown) {
            Throwable error = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            String text = error + (error.getCause() == null ? "" : " <- " + error.getCause());
            return text.split("\n")[0].replaceAll("(@|0x)[0-9a-fx]{4,}", "");
        }
    }

    /** Prints what comes of running the first class. */
    static void show(String label, ClassMaker... classes) {
        System.out.println(label + ": " + outcome(() -> new Loader(classes).run(classes[0].name.replace('/', '.'))));
    }
}
