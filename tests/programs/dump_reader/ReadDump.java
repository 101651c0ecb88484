import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.TreeSet;
import org.graalvm.visualvm.lib.jfluid.heap.FieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.JavaFrameGCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectFieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.ThreadObjectGCRoot;

/** Prints what VisualVM's library sees in a dump: stacks, locals, and the instances of the classes named. */
public class ReadDump {
    static void printRoots(Heap heap) {
        TreeSet<String> locals = new TreeSet<>();
        for (GCRoot root : heap.getGCRoots()) {
            if (root.getInstance() == null) System.out.println("dangling " + root.getKind());
            if (root instanceof ThreadObjectGCRoot thread) System.out.println("stack " + List.of(thread.getStackTrace()));
            if (root instanceof JavaFrameGCRoot local) {
                StackTraceElement frame = local.getThreadGCRoot().getStackTrace()[local.getFrameNumber()];
                locals.add("local " + local.getInstance().getJavaClass().getName() + " in " + frame.getMethodName());
            }
        }
        locals.forEach(System.out::println);
    }

    static void printInstances(JavaClass type) {
        System.out.println(type.getInstancesCount() + " of " + type.getName());
        if (type.getInstancesCount() == 0) return;
        Instance first = type.getInstances().get(0);
        TreeSet<String> fields = new TreeSet<>();
        for (FieldValue field : first.getFieldValues()) {
            Instance target = field instanceof ObjectFieldValue reference ? reference.getInstance() : null;
            fields.add(field.getField().getName() + "=" + (target == null ? field.getValue() : target.getJavaClass().getName()));
        }
        System.out.println(fields + (first.getNearestGCRootPointer() == null ? " unreachable" : " reachable"));
    }

    public static void main(String[] args) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        System.out.println("vm " + heap.getSystemProperties().getProperty("java.vm.name"));
        printRoots(heap);
        for (int i = 1; i < args.length; i++) printInstances(heap.getJavaClassByName(args[i]));
    }
}
