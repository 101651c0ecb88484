import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Which of many classes, interfaces and arrays are assignable to which, some deeper than the VM's fast test reaches. */
public class Subtyping {
    interface I { }
    interface J extends I { }
    static class C1 { }
    static class C2 extends C1 implements I { }
    static class C3 extends C2 { }
    static class C4 extends C3 { }
    static class C5 extends C4 { }
    static class C6 extends C5 implements Cloneable { }
    static class C7 extends C6 { }
    static class C8 extends C7 implements J, I { }
    static class C9 extends C8 { }

    public static void main(String[] args) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type : List.of(C9.class, C8.class, C7.class, C6.class, C5.class, C1.class, J.class, I.class, Object.class,
                Cloneable.class, Serializable.class, int.class, long.class)) {
            for (int dimensions = 0; dimensions < 10; dimensions++, type = type.arrayType()) {
                types.add(type);
            }
        }
        for (Class<?> from : types) {
            StringBuilder row = new StringBuilder();
            for (Class<?> to : types) {
                row.append(to.isAssignableFrom(from) ? '#' : '.');
            }
            System.out.println(row.append(' ').append(from.getName()));
        }
    }
}
