// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
/** Bytecode that breaks each rule of type checking, and some odd bytecode that breaks none. */
public class Verification {
    static final String NEW = "new java/lang/Object, ";
    static final String INIT = "invokespecial java/lang/Object <init> ()V, ";

    static final String[] STATIC_METHODS = {
        "pop, return",
        "iconst_0, dup, dup, dup, dup, return",
        "fconst_0, iconst_0, iadd, return",
        "lconst_0, pop, return",
        "lconst_0, iconst_0, swap, return",
        "lconst_0, iconst_0, dup_x1, return",
        "lconst_0, iconst_0, dup_x2, return",
        "iconst_0, lconst_0, pop2, pop, return",
        "iload 0, return",
        "iconst_0, istore 4, return",
        "lconst_0, lstore 3, return",
        "lconst_0, lstore 0, iconst_0, istore 1, lload 0, return",
        "iconst_0, istore 0, aload 0, return",
        "iconst_0, ireturn",
        "nop",
        "return, nop, return",
        "goto @a, @a, return",
        "iconst_0, goto @a, @a, frame |, return",
        "fconst_0, fstore 0, goto @a, @a, frame I |, return",
        "fconst_0, fstore 0, goto @a, @a, frame top |, return",
        "ldc s, athrow",
        "ldc s, arraylength, return",
        "aconst_null, iconst_0, aaload, athrow",
        "iconst_1, newarray 10, iconst_0, baload, return",
        "iconst_1, newarray 4, iconst_0, baload, return",
        "iconst_1, newarray 10, invokestatic java/util/Arrays hashCode ([Ljava/lang/Object;)I, return",
        "iconst_1, anewarray [I, invokestatic java/util/Arrays hashCode ([Ljava/lang/Object;)I, return",
        "iconst_1, newarray 10, invokeinterface java/lang/Runnable run ()V, return",
        "ldc s, invokevirtual java/lang/Integer intValue ()I, return",
        "ldc s, invokevirtual java/lang/Object clone ()Ljava/lang/Object;, return",
        "iconst_1, newarray 10, invokevirtual java/lang/Object clone ()Ljava/lang/Object;, return",
        "ldc s, invokespecial java/lang/String length ()I, return",
        NEW + "invokevirtual java/lang/Object hashCode ()I, return",
        NEW + "checkcast java/lang/Object, return",
        NEW + "dup, " + INIT + INIT + "return",
        NEW + "invokespecial java/lang/String <init> ()V, return",
        NEW + "invokevirtual java/lang/Object <init> ()V, return",
        NEW + "dup, astore 0, " + INIT + "aload 0, invokevirtual java/lang/Object hashCode ()I, return",
        "@n, " + NEW + "goto @a, @a, frame | @n, " + INIT + "return",
        "try @a @b @b java/lang/String, @a, return, @b, frame | java/lang/String, return",
        "try @a @b @b java/lang/Error, @a, return, @b, frame | java/lang/Exception, return",
        "try @a @b @b java/lang/Error, iconst_0, istore 0, @a, fconst_0, fstore 0, return, @b, frame I | java/lang/Error, return",
        "jsr @a, return, @a, astore 0, ret 0",
    };

    static final String[] CONSTRUCTORS = {
        "return",
        "aload 0, invokespecial java/lang/String <init> ()V, return",
        "aload 0, getfield A f I, return",
        "aload 0, iconst_1, putfield A f I, aload 0, " + INIT + "return",
        "aload 0, iconst_1, putfield A g I, aload 0, " + INIT + "return",
        "aconst_null, astore 0, goto @a, @a, frame |, return",
        "try @a @b @c java/lang/Error, @a, aload 0, " + INIT + "@b, return, @c, frame | java/lang/Error, return",
    };

    static void check(String header, String code) {
        // The second has no stack maps, and the third may do without.
        for (int version : new int[] {61, 49, 50}) {
            String body = version == 49 ? code.replaceAll("frame [^,]*, ", "") : code;
            ClassMaker maker = new ClassMaker(version, "public A", "java/lang/Object").field("f I").method(header, body);
            String outcome = ClassMaker.outcome(() -> Class.forName("A", true, new ClassMaker.Loader(maker)));
            // The wording after the kind of fault is each VM's own.
            System.out.println(code + " (" + version + "): " + outcome.replaceAll("( in putfield|: a8)$", ""));
        }
    }

    public static void main(String[] args) {
        for (String code : STATIC_METHODS) {
            check("static m ()V", code);
        }
        for (String code : CONSTRUCTORS) {
            check("<init> ()V", code);
        }
    }
}
