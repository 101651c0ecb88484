// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
/** Each linkage error, with its message, and the selection of methods. */
public class Linkage {
    static final String OBJECT = "java/lang/Object";
    static final String TEXT = "()Ljava/lang/Object;";
    static final String NEW_B = "new B, dup, invokespecial B <init> ()V, ";

    static ClassMaker type(String header, String superName, String... interfaces) {
        return ClassMaker.type(header, superName, interfaces).constructor();
    }

    static ClassMaker b(String... interfaces) {
        return type("public B", OBJECT, interfaces);
    }

    static ClassMaker running(String code) {
        return type("public A", OBJECT).run(code + ", areturn");
    }

    static ClassMaker answering(ClassMaker maker, String modifiers) {
        return maker.method((modifiers + " m " + TEXT).strip(), "ldc " + maker.name + ", areturn");
    }

    static void supertypes() {
        ClassMaker.show("missing superclass", type("public A", "B"));
        ClassMaker.show("cycle", type("public A", "B"), type("public B", "A"));
        ClassMaker.show("interface cycle", ClassMaker.anInterface("A", "B"), ClassMaker.anInterface("B", "A"));
        ClassMaker.show("extends interface", type("public A", "java/lang/Runnable"));
        ClassMaker.show("implements class", type("public A", OBJECT, "java/lang/Thread"));
        ClassMaker.show("final superclass", type("public A", "java/lang/String"));
        ClassMaker.show("final method", type("public A", OBJECT).method("public notify ()V", "return"));
        ClassMaker.show("hidden superclass", type("public A", "p/B"), type("p/B", OBJECT));
        ClassMaker.show("hidden interface", type("public A", OBJECT, "p/I"), ClassMaker.type("abstract interface p/I"));
        ClassMaker.show("concealed superclass", type("public A", "jdk/internal/misc/VM"));
        ClassMaker.show("reflection's superclass", type("public A", "jdk/internal/reflect/MagicAccessorImpl"));
        ClassMaker.show("sealed", type("public A", OBJECT, "java/lang/constant/ConstantDesc"));
        ClassMaker.show("too new", new ClassMaker(99, "public A", OBJECT));
        ClassMaker.show("preview", new ClassMaker(0xffff0000 | 60, "public A", OBJECT));
    }

    static void fields() {
        ClassMaker.show("no field", running("getstatic B f LB;"), b());
        ClassMaker.show("not static", running("getstatic B f LB;"), b().field("public f LB;"));
        ClassMaker.show("static", running(NEW_B + "getfield B f LB;"), b().field("public static f LB;"));
        ClassMaker.show("private field", running("getstatic B f LB;"), b().field("private static f LB;"));
        ClassMaker.show("protected field", running("getstatic p/B f LA;"), type("public p/B", OBJECT).field("protected static f LA;"));
        ClassMaker.show("foreign final", running("aconst_null, dup, putstatic B f LB;"), b().field("public static final f LB;"));
        ClassMaker.show("late final", running("aconst_null, dup, putstatic A f LB;").field("static final f LB;"));
        ClassMaker.show("hidden class", running("getstatic p/B f LA;"), type("p/B", OBJECT));
        ClassMaker.show("concealed class", running("aconst_null, dup, instanceof A, pop, new jdk/internal/misc/VM, pop"));
    }

    static void methods() {
        ClassMaker.show("no method", running("iconst_0, aconst_null, invokestatic B m (I[[LB;)[I"), b());
        ClassMaker.show("instance method", running("invokestatic B m " + TEXT), answering(b(), "public"));
        ClassMaker.show("static method", running(NEW_B + "invokevirtual B m " + TEXT), answering(b(), "public static"));
        ClassMaker.show("private method", running("invokestatic B m " + TEXT), answering(b(), "private static"));
        ClassMaker.show("class as interface", running(NEW_B + "invokeinterface B m " + TEXT), answering(b(), "public"));
        ClassMaker.show("interface as class", running("aconst_null, invokevirtual I m " + TEXT), ClassMaker.anInterface("I"));
        ClassMaker.show("wrong constant", running("invokestatic I m " + TEXT), answering(ClassMaker.anInterface("I"), "public static"));
        ClassMaker.show("inherited constructor", running("new B, dup, invokespecial B <init> ()V"), ClassMaker.type("public B"));
        ClassMaker.show("abstract class", running("new B, dup, invokespecial B <init> ()V"), type("public abstract B", OBJECT));
    }

    static void selection() {
        String call = NEW_B + "invokeinterface I m " + TEXT;
        ClassMaker declared = ClassMaker.anInterface("I").declare("public abstract m " + TEXT);
        ClassMaker withDefault = answering(ClassMaker.anInterface("I"), "public");
        ClassMaker.show("not implemented", running(call), b(), declared);
        ClassMaker.show("no body", running(call), b("I"), declared);
        ClassMaker.show("not public", running(call), answering(b("I"), ""), declared);
        ClassMaker.show("private is passed over", running(call), answering(b("I"), "private"), withDefault);
        ClassMaker.show("more specific", running(call), b("I", "J"), withDefault, answering(ClassMaker.anInterface("J", "I"), "public"));
        ClassMaker.show("conflict", running(NEW_B + "invokevirtual B m " + TEXT), b("I", "J"), withDefault, answering(ClassMaker.anInterface("J"), "public"));
        ClassMaker.show("default beside abstract", running(call), b("I", "J"), declared, answering(ClassMaker.anInterface("J"), "public"));

        for (String middle : new String[] {"", "public"}) {
            ClassMaker.show("override through '" + middle + "'",
                    answering(type("public p/A", OBJECT), "").run("new q/C, dup, invokespecial q/C <init> ()V, invokevirtual p/A m " + TEXT + ", areturn"),
                    answering(type("public p/B", "p/A"), middle), answering(type("public q/C", "p/B"), "public"));
        }
        ClassMaker.show("super skips no class",
                type("public A", "B").run("new A, dup, invokespecial A <init> ()V, invokespecial C m " + TEXT + ", areturn"),
                answering(type("public B", "C"), "public"), answering(type("public C", OBJECT), "public"));
    }

    static void nests() {
        ClassMaker member = running("invokestatic B m " + TEXT).with(writer -> writer.visitNestHost("B"));
        ClassMaker.show("nestmate", member, answering(b(), "private static").with(writer -> writer.visitNestMember("A")));
        ClassMaker.show("not listed", member, answering(b(), "private static"));
    }

    static void constraints() {
        ClassMaker shared = type("public T", OBJECT);
        ClassMaker library = b().field("public static f LT;").method("public m ()LT;", "aconst_null, areturn")
                .method("public static load ()V", "new T, pop, return");
        String mine = "new T, pop, ";
        String theirs = "invokestatic B load ()V, ";
        ClassMaker[] users = {
            running(mine + theirs + "getstatic B f LT;"),
            running(mine + theirs + NEW_B + "invokevirtual B m ()LT;"),
            running(mine + "getstatic B f LT;, " + theirs + "nop"),
            type("public A", "B").method("public m ()LT;", "aconst_null, areturn").run(mine + theirs + "aconst_null, areturn"),
        };
        for (ClassMaker user : users) {
            System.out.println(ClassMaker.outcome(() -> new ClassMaker.Loader(new ClassMaker.Loader(library, shared), user, shared).run("A")));
        }
        ClassMaker.Loader loader = new ClassMaker.Loader();
        for (String name : new String[] {"U", "T", "T"}) {
            System.out.println(ClassMaker.outcome(() -> loader.define(name, shared.writer.toByteArray())));
        }
    }

    static void remembered() {
        ClassMaker.Loader loader = new ClassMaker.Loader(running(NEW_B + "nop"));
        System.out.println(ClassMaker.outcome(() -> loader.run("A")));
        loader.define("B", b().writer.toByteArray());
        System.out.println(ClassMaker.outcome(() -> loader.run("A")));
    }

    public static void main(String[] args) {
        supertypes();
        fields();
        methods();
        selection();
        nests();
        constraints();
        remembered();
    }
}
