import java.io.File;
import java.io.IOException;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;

/** The part of cjmat's main job that VisualVM's library can do: the objects that retain most. */
public class BiggestObjects {
    public static void main(String[] args) throws IOException {
        for (Instance instance : HeapFactory.createHeap(new File(args[0])).getBiggestObjectsByRetainedSize(20)) {
            System.out.println(instance.getRetainedSize() + " " + instance.getJavaClass().getName());
        }
    }
}
