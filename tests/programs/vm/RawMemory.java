import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The library's uses of Unsafe: VarHandles, direct buffers, and a mapped file that is cut short. */
public class RawMemory {
    static Object shared = "old";
    byte small = -2;
    char letter = 'x';
    double real = 1.5;

    static void varHandles() throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        RawMemory object = new RawMemory();
        VarHandle shared = lookup.findStaticVarHandle(RawMemory.class, "shared", Object.class);
        VarHandle small = lookup.findVarHandle(RawMemory.class, "small", byte.class);
        VarHandle letter = lookup.findVarHandle(RawMemory.class, "letter", char.class);
        VarHandle real = lookup.findVarHandle(RawMemory.class, "real", double.class);
        System.out.println(shared.compareAndSet("other", "lost") + " " + shared.compareAndExchange("old", "new"));
        System.out.println(small.getAndAdd(object, (byte) -127) + " " + letter.getAndSet(object, '\uffff'));
        System.out.println(real.compareAndSet(object, 1.5, -0.0) + " " + (int) (char) letter.getVolatile(object));
        System.out.println(RawMemory.shared + " " + object.small + " " + object.real);
    }

    static void directBuffers() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(40).order(ByteOrder.BIG_ENDIAN);
        buffer.asLongBuffer().put(new long[] {1, -2, 3, 4, 0x0102030405060708L});
        short[] shorts = new short[20];
        int[] ints = new int[10];
        buffer.asShortBuffer().get(shorts);
        buffer.asIntBuffer().get(ints);
        System.out.println(Arrays.toString(shorts) + Arrays.toString(ints) + buffer.getInt(33));
    }

    static void truncatedMapping() throws Exception {
        Path path = Files.createTempFile("mapped", null);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            file.setLength(0);
            for (int attempt = 0; attempt < 2; attempt++) {
                try {
                    buffer.get(1 << 15, new byte[100]);
                    // HotSpot delivers the error at some later call into the VM.
                    for (int i = 0; i < 100; i++) {
                        Thread.sleep(1);
                    }
                    System.out.println("no fault");
                } catch (InternalError e) {
                    System.out.println("a fault");
                }
            }
        } finally {
            Files.delete(path);
        }
    }

    public static void main(String[] args) throws Exception {
        varHandles();
        directBuffers();
        truncatedMapping();
    }
}
