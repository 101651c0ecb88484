// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// skip: stressed, because it defines thousands of classes
/** Classes at the limits of the format, and hierarchies whose naive traversal would not end. */
public class LargeClasses {
    static final String OBJECT = "java/lang/Object";
    static final String TEXT = "()Ljava/lang/Object;";

    static ClassMaker calling(ClassMaker maker, String method) {
        return maker.constructor().run("new A, dup, invokespecial A <init> ()V, invokevirtual A " + method + " " + TEXT + ", areturn");
    }

    static Object define(ClassMaker.Loader loader, ClassMaker maker) {
        return loader.define(maker.name, maker.writer.toByteArray());
    }

    static Object manyMembers() throws Exception {
        ClassMaker base = ClassMaker.type("public B").constructor();
        ClassMaker derived = calling(ClassMaker.type("public A", "B"), "m9999");
        for (int i = 0; i < 10000; i++) {
            base.method("public m" + i + " " + TEXT, "ldc B, areturn").field("f" + i + " " + "BSIJ".charAt(i % 4));
            derived.method("public m" + i + " " + TEXT, "ldc A, areturn").field("static f" + i + " LA;");
        }
        return new ClassMaker.Loader(base, derived).run("A");
    }

    static Object deepClasses() throws Exception {
        ClassMaker.Loader loader = new ClassMaker.Loader();
        define(loader, ClassMaker.type("public C0").constructor().method("public m " + TEXT, "ldc C0, areturn"));
        for (int i = 1; i <= 1000; i++) {
            define(loader, ClassMaker.type("public C" + i, "C" + (i - 1)).constructor());
            Class.forName("C" + i, true, loader);
        }
        define(loader, calling(ClassMaker.type("public A", "C1000"), "m"));
        return loader.run("A") + " " + Class.forName("[LC500;", false, loader).isAssignableFrom(Class.forName("[LA;", false, loader));
    }

    /** There are 2 to the 14th paths to the root. */
    static Object diamonds() throws Exception {
        ClassMaker.Loader loader = new ClassMaker.Loader();
        define(loader, ClassMaker.anInterface("I0").method("public m " + TEXT, "ldc I0, areturn"));
        for (int i = 0; i < 14; i++) {
            define(loader, ClassMaker.anInterface("L" + i, "I" + i));
            define(loader, ClassMaker.anInterface("R" + i, "I" + i));
            define(loader, ClassMaker.anInterface("I" + (i + 1), "L" + i, "R" + i));
        }
        define(loader, calling(ClassMaker.type("public A", OBJECT, "I14"), "m"));
        return loader.run("A");
    }

    static Object mostDimensions() throws Exception {
        Class<?> deepest = Class.forName("[".repeat(255) + "Ljava.util.ArrayList;");
        return Class.forName("[".repeat(254) + "Ljava.lang.Cloneable;").isAssignableFrom(deepest) + " "
                + Class.forName("[".repeat(254) + "Ljava.util.List;").isAssignableFrom(deepest) + " "
                + ClassMaker.outcome(() -> Class.forName("[".repeat(256) + "I")).split(":")[0];
    }

    public static void main(String[] args) throws Exception {
        System.out.println(manyMembers());
        System.out.println(deepClasses());
        System.out.println(diamonds());
        System.out.println(mostDimensions());
    }
}
