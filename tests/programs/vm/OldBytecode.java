// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Bytecode that javac does not write: subroutines, swap, backward switches, loops that test at the bottom, wide returns. */
public class OldBytecode extends ClassLoader {
    static MethodVisitor method(ClassWriter writer, String name, String descriptor) {
        return writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null);
    }

    /** Local 1 is an int for one caller of the subroutine and an object for the other, and the subroutine collects. */
    static void subroutine(MethodVisitor code) {
        Label shared = new Label();
        code.visitLdcInsn(0x7fff0008);
        code.visitVarInsn(ISTORE, 1);
        code.visitJumpInsn(JSR, shared);
        code.visitVarInsn(ILOAD, 1);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "toHexString", "(I)Ljava/lang/String;", false);
        code.visitVarInsn(ASTORE, 1);
        code.visitJumpInsn(JSR, shared);
        code.visitVarInsn(ALOAD, 1);
        code.visitInsn(ARETURN);
        code.visitLabel(shared);
        code.visitVarInsn(ASTORE, 2);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
        code.visitVarInsn(RET, 2);
        code.visitMaxs(0, 0);
    }

    static void loops(MethodVisitor code) {
        Label body = new Label(), test = new Label(), again = new Label(), done = new Label();
        code.visitInsn(ICONST_1);
        code.visitJumpInsn(GOTO, test);
        code.visitLabel(body);
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(ICONST_3);
        code.visitInsn(IMUL);
        code.visitInsn(SWAP);
        code.visitInsn(ISUB);
        code.visitIincInsn(0, -1);
        code.visitLabel(test);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFGT, body);
        code.visitLabel(again);
        code.visitInsn(ICONST_2);
        code.visitInsn(IMUL);
        code.visitIincInsn(0, 1);
        code.visitVarInsn(ILOAD, 0);
        code.visitTableSwitchInsn(1, 2, done, again, again);
        code.visitLabel(done);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
    }

    static void identity(MethodVisitor code) {
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
    }

    public static void main(String[] args) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_4, ACC_PUBLIC, "Old", null, "java/lang/Object", null);
        subroutine(method(writer, "subroutine", "(I)Ljava/lang/Object;"));
        loops(method(writer, "loops", "(I)I"));
        identity(method(writer, "asBoolean", "(I)Z"));
        identity(method(writer, "asByte", "(I)B"));
        byte[] bytes = writer.toByteArray();
        Class<?> old = new OldBytecode().defineClass("Old", bytes, 0, bytes.length);
        for (String name : new String[] {"subroutine", "loops", "asBoolean", "asByte"})
            System.out.println(old.getMethod(name, int.class).invoke(null, 5014));
    }
}
