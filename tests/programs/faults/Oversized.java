import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** Makes a class with one method that is as large as the format allows in the way named, and calls it. */
public class Oversized extends ClassLoader {
    static final int MOST = 65535, NOP = 0, RETURN = 0xb1, FULL_FRAME = 255, CHOP_ONE = 250, APPEND_ONE = 252;

    /** Every instruction but the first has a frame with all the locals, or all but one. */
    static byte[] stackMaps(int frames, int locals) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeShort(frames);
        out.writeByte(FULL_FRAME);
        out.writeShort(1);
        out.writeShort(locals);
        out.write(new byte[locals]);
        out.writeShort(0);
        for (int i = 1; i < frames; i++) out.write(i % 2 == 1 ? new byte[] {(byte) CHOP_ONE, 0, 0} : new byte[] {(byte) APPEND_ONE, 0, 0, 0});
        return bytes.toByteArray();
    }

    static void writeShorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) out.writeShort(value);
    }

    static byte[] classFile(int maxStack, int maxLocals, int frames) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        writeShorts(out, 0xcafe, 0xbabe, 0, 52, 9);
        for (String text : new String[] {"Big", "java/lang/Object", "run", "()V", "Code", "StackMapTable"}) {
            out.writeByte(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2});
        writeShorts(out, 1, 7, 8, 0, 0); // A public class without interfaces or fields.
        writeShorts(out, 1, 9, 3, 4, 1, 5); // Its public static method, with a Code attribute.
        byte[] maps = stackMaps(frames, maxLocals);
        out.writeInt(frames + 19 + maps.length);
        writeShorts(out, maxStack, maxLocals);
        out.writeInt(frames + 1);
        for (int i = 0; i < frames; i++) out.writeByte(NOP);
        out.writeByte(RETURN);
        writeShorts(out, 0, 1, 6);
        out.writeInt(maps.length);
        out.write(maps);
        out.writeShort(0);
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        byte[] file = switch (args[0]) {
            case "maps" -> classFile(0, 60_000, MOST - 1);
            case "slots" -> classFile(MOST, MOST, 1);
            default -> classFile(32, 65_500, 1);
        };
        new Oversized().defineClass("Big", file, 0, file.length).getMethod("run").invoke(null);
        System.out.println("ran");
    }
}
