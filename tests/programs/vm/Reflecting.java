import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/** What reflection says about classes, and how it calls methods and reaches arrays. */
public class Reflecting {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        long value() default 7;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Checked {}

    sealed interface Shape permits Square, Blob {
        default String describe() {
            return "a shape";
        }
    }

    record Square(@Note(3) int side, @Checked List<String> tags) implements Shape {}

    @Note
    abstract static non-sealed class Blob implements Shape {
        protected static volatile @Checked double[] samples;

        abstract <T extends Shape> T pick(@Note T from, int... weights) throws java.io.IOException;
    }

    static double mix(byte b, short s, int i, long j, float f, double d, char c, boolean z) {
        return z ? b + s + i + j + f + d + c : 0;
    }

    static void fail() {
        throw new IllegalStateException("inside");
    }

    static void show(Callable<Object> action) {
        try {
            Object result = action.call();
            System.out.println(result instanceof Object[] array ? Arrays.deepToString(array) : result);
        } catch (InvocationTargetException e) {
            System.out.println("wrapped " + e.getCause());
        } catch (Exception e) {
            System.out.println(e instanceof NullPointerException ? "null" : e);
        }
    }

    static Object[] sorted(Object[] items) {
        return Arrays.stream(items).map(String::valueOf).sorted().toArray();
    }

    static void classes() {
        class Local {}
        Object anonymous = new Object() {};
        for (Class<?> c : List.of(Shape.class, Square.class, Blob.class, Local.class, anonymous.getClass(),
                int.class, Blob[][].class)) {
            show(() -> new Object[] {c.toGenericString(), c.getSimpleName(), c.getModifiers(), c.getSuperclass(),
                c.getInterfaces(), c.getDeclaringClass(), c.getEnclosingMethod(), c.getNestHost(), c.isRecord(),
                c.getPermittedSubclasses(), c.getAnnotations()});
            show(() -> new Object[] {sorted(c.getDeclaredMethods()), sorted(c.getDeclaredConstructors()),
                c.getDeclaredFields()});
        }
        show(() -> sorted(Reflecting.class.getDeclaredClasses()));
        show(() -> sorted(Square.class.getNestMembers()));
    }

    static void members() throws Exception {
        for (RecordComponent part : Square.class.getRecordComponents()) {
            show(() -> new Object[] {part, part.getAnnotatedType(), part.getAccessor(), part.getAnnotations()});
        }
        Method pick = Blob.class.getDeclaredMethod("pick", Shape.class, int[].class);
        show(() -> new Object[] {pick.toGenericString(), pick.getParameterAnnotations(), pick.getParameters()});
        show(() -> Square.class.getDeclaredConstructors()[0].getParameters());
        show(() -> Blob.class.getDeclaredField("samples").getAnnotatedType());
        show(() -> Note.class.getMethod("value").getDefaultValue());
    }

    static void calls() throws Exception {
        Method mix = Reflecting.class.getDeclaredMethod("mix", byte.class, short.class, int.class, long.class,
                float.class, double.class, char.class, boolean.class);
        Method describe = Shape.class.getMethod("describe");
        byte small = -3;
        show(() -> mix.invoke(null, small, small, 'a', -5, 1L << 40, 0.5f, 'b', true));
        show(() -> mix.invoke(null, small, 'a', 1, 1, 1, 1, 'b', true));
        show(() -> mix.invoke(null, null, small, 1, 1, 1, 1, 'b', true));
        show(() -> mix.invoke(null, small));
        show(() -> describe.invoke(new Square(1, null)));
        show(() -> describe.invoke("no shape"));
        show(() -> describe.invoke(null));
        show(() -> Reflecting.class.getDeclaredMethod("fail").invoke(null));
        show(() -> Square.class.getDeclaredConstructors()[0].newInstance(small, List.of("x")));
        show(() -> Blob.class.getDeclaredConstructor().newInstance());
        Object proxy = Proxy.newProxyInstance(null, new Class<?>[] {Comparable.class}, (p, m, a) -> a.length);
        int total = 0;
        for (int i = 0; i < 40; i++) {
            total += (int) Comparable.class.getMethod("compareTo", Object.class).invoke(proxy, i);
        }
        System.out.println(total);
    }

    static void arrays() {
        long[] longs = {5, 6};
        Array.setChar(longs, 0, 'a');
        Array.set(longs, 1, (byte) -1);
        show(() -> Arrays.toString(longs) + Array.getDouble(longs, 1) + Array.get(new char[] {'c'}, 0));
        show(() -> Array.getInt(longs, 0));
        show(() -> Array.get(longs, 2));
        show(() -> Array.getLength("text"));
        show(() -> Array.getInt(new Integer[1], 0));
        show(() -> Array.newInstance(short[].class, 2, 1));
        show(() -> Array.newInstance(void.class, 1));
        show(() -> Array.newInstance(String.class, 0, -1));
        show(() -> Array.newInstance(int[].class, new int[255]));
        show(() -> {
            Array.set(new String[1], 0, 1);
            return "stored";
        });
    }

    public static void main(String[] args) throws Exception {
        classes();
        members();
        calls();
        arrays();
    }
}
