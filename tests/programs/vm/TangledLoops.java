// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Random control flow that javac never writes but other compilers do: loops with several entries, and a value
 * that stays on the operand stack across them.
 */
public class TangledLoops extends ClassLoader {
  static final int FUEL = 0, FIRST_VARIABLE = 1, VARIABLES = 4;

  static void emitBlock(MethodVisitor code, Random random, Label[] blocks, Label exit, boolean stacked) {
    code.visitIincInsn(FUEL, -1);
    code.visitVarInsn(ILOAD, FUEL);
    code.visitJumpInsn(IFLE, exit);
    int variable = FIRST_VARIABLE + random.nextInt(VARIABLES);
    code.visitVarInsn(ILOAD, FIRST_VARIABLE + random.nextInt(VARIABLES));
    code.visitIntInsn(SIPUSH, 1 + 2 * random.nextInt(1000));
    code.visitInsn(IMUL);
    code.visitVarInsn(ILOAD, FUEL);
    code.visitInsn(IADD);
    if (stacked) {
      code.visitInsn(SWAP);
      code.visitInsn(ISUB);
      code.visitInsn(DUP);
    }
    code.visitVarInsn(ISTORE, variable);
    code.visitVarInsn(ILOAD, variable);
    code.visitIntInsn(SIPUSH, 1 + random.nextInt(255));
    code.visitInsn(IAND);
    code.visitJumpInsn(random.nextBoolean() ? IFEQ : IFNE, blocks[random.nextInt(blocks.length)]);
  }

  static byte[] generate(String name, Random random) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "(IIIII)I", null, null);
    boolean stacked = random.nextBoolean();
    Label exit = new Label();
    Label[] blocks = new Label[2 + random.nextInt(9)];
    for (int i = 0; i < blocks.length; i++) blocks[i] = new Label();
    if (stacked) code.visitInsn(ICONST_1);
    for (Label block : blocks) {
      code.visitLabel(block);
      emitBlock(code, random, blocks, exit, stacked);
    }
    code.visitJumpInsn(GOTO, blocks[random.nextInt(blocks.length)]);
    code.visitLabel(exit);
    if (!stacked) code.visitInsn(ICONST_0);
    for (int i = 0; i < VARIABLES - 1; i++) {
      code.visitVarInsn(ILOAD, FIRST_VARIABLE + i);
      code.visitInsn(IXOR);
    }
    code.visitInsn(IRETURN);
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    TangledLoops loader = new TangledLoops();
    for (int seed = 0; seed < 60; seed++) {
      byte[] bytes = generate("Tangle" + seed, new Random(seed * 7919L));
      Method run = loader.defineClass(null, bytes, 0, bytes.length).getDeclaredMethods()[0];
      int sum = 0;
      for (int i = 0; i < 12; i++) sum = sum * 31 + (int) run.invoke(null, 400, i, sum, 3, seed);
      System.out.println(sum);
    }
  }
}
