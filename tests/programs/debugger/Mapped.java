import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;

/** Runs a class that has a source map like Kotlin's, by which two of its lines were inlined from Inline.kt. */
public class Mapped {
    static final String MAP = String.join("\n", "SMAP", "Mapped.java", "Kotlin", "*S Kotlin", "*F", "1 Mapped.java", "2 Inline.kt",
        "*L", "1#1,42:1", "2#2,2:43", "45#1:45", "*S KotlinDebug", "*F", "1 Mapped.java", "*L", "42#1,2:43", "*E");

    /** Appends a constant and an attribute. */
    static byte[] withMap(byte[] plain) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(plain);
        int constantCount = in.getShort(8);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        int poolEnd = new String(plain, "ISO-8859-1").indexOf("Mapped.java") + "Mapped.java".length();
        in.putShort(8, (short) (constantCount + 1)).putShort(plain.length - 10, (short) 2);
        out.write(plain, 0, poolEnd);
        out.writeByte(1);
        out.writeUTF("SourceDebugExtension");
        out.write(plain, poolEnd, plain.length - poolEnd);
        out.writeShort(constantCount);
        out.writeInt(MAP.length());
        out.writeBytes(MAP);
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        MethodHandles.lookup().defineClass(withMap(Mapped.class.getResourceAsStream("Inlining.class").readAllBytes()));
        for (int round = 0; round < 3; round++) {
            Inlining.run(round);
        }
    }
}

/** Its source file is its last constant and its only attribute. */
class Inlining {
    static int run(int round) {
        int total = round;
        total++;
        total *= 2;
        total += 100;
        return total;
    }
}
