import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:MaxMetaspaceSize=24m
// skip: stressed, because it defines thousands of classes
/** What keeps a class loaded, and that metaspace is reused and can run out. */
public class Unloading {
    static final ClassMaker TASK = ClassMaker.type("public Task", "java/lang/Object", "java/lang/Runnable").constructor()
            .method("public run ()V", "return");

    static Class<?> inNewLoader() throws Exception {
        return new ClassMaker.Loader(TASK).loadClass("Task");
    }

    static Class<?> hidden(ClassOption... options) throws Exception {
        return MethodHandles.lookup().defineHiddenClass(TASK.writer.toByteArray(), true, options).lookupClass();
    }

    interface Holder { Object hold(Class<?> type) throws Exception; }

    static void check(String label, Callable<Class<?>> maker, Holder holder) throws Exception {
        Class<?> type = maker.call();
        Reference<Class<?>> reference = new WeakReference<>(type);
        Object[] held = {holder.hold(type)};
        type = null;
        System.gc();
        boolean whileHeld = !reference.refersTo(null);
        held[0] = null;
        System.gc();
        System.out.println(label + ": loaded " + whileHeld + ", then " + !reference.refersTo(null));
    }

    static byte[] largeClass() {
        ClassMaker maker = ClassMaker.type("public Large");
        for (int i = 0; i < 500; i++) {
            maker.method("m" + i + " ()V", "return");
        }
        return maker.writer.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        for (Callable<Class<?>> maker : List.<Callable<Class<?>>>of(Unloading::inNewLoader, Unloading::hidden, () -> hidden(ClassOption.STRONG))) {
            check("nothing", maker, type -> null);
            check("loader", maker, Class::getClassLoader);
            check("instance", maker, type -> type.getConstructor().newInstance());
            check("array", maker, type -> java.lang.reflect.Array.newInstance(type, 0, 0));
        }
        check("subclass", Unloading::inNewLoader,
                type -> new ClassMaker.Loader(type.getClassLoader(), ClassMaker.type("public Sub", "Task")).loadClass("Sub"));

        byte[] large = largeClass();
        for (int i = 0; i < 1500; i++) {
            new ClassMaker.Loader().define("Large", large);
        }
        List<Class<?>> kept = new ArrayList<>();
        try {
            while (true) {
                kept.add(new ClassMaker.Loader().define("Large", large));
            }
        } catch (OutOfMemoryError full) {
            kept.clear();
            System.out.println(full.getMessage());
        }
        System.out.println(new ClassMaker.Loader().define("Large", large));
    }
}
