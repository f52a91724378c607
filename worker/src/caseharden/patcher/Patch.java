package caseharden.patcher;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Writes hooks into one class. It adds no member, so that a class which is loaded already can take the result. */
final class Patch extends ClassVisitor {
    private static final int WITHOUT_OWN_CODE = Opcodes.ACC_NATIVE | Opcodes.ACC_ABSTRACT | Opcodes.ACC_SYNTHETIC;
    /** For a check's operands, on top of what the method has on its stack. */
    private static final int MORE_STACK = 5;

    /** The hooks that have found their method. */
    final List<Hook> placed = new ArrayList<>();

    private final JdkClass original;
    private final List<Hook> hooks = new ArrayList<>();
    private final Map<String, String> fieldTypes = new HashMap<>();

    /** A hook that names a field which the class lacks is not placed. */
    Patch(JdkClass original, Collection<Hook> wanted) throws IOException {
        super(Opcodes.ASM9, new ClassWriter(original.reader, 0));
        this.original = original;
        for (Hook hook : wanted) {
            boolean hasItsFields = true;
            for (String operand : hook.operands) {
                if (isField(operand)) {
                    if (!fieldTypes.containsKey(operand)) {
                        fieldTypes.put(operand, original.typeOfField(operand));
                    }
                    hasItsFields &= fieldTypes.get(operand) != null;
                }
            }
            if (hasItsFields) {
                hooks.add(hook);
            }
        }
    }

    private static boolean isField(String operand) {
        return !operand.equals("this") && !operand.equals("result") && !Character.isDigit(operand.charAt(0));
    }

    byte[] apply() {
        original.reader.accept(this, 0);
        return ((ClassWriter) cv).toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        MethodVisitor visitor = super.visitMethod(access, name, descriptor, signature, thrown);
        for (Hook hook : hooks) {
            if ((access & WITHOUT_OWN_CODE) == 0 && name.concat(descriptor).startsWith(hook.method)) {
                placed.add(hook);
                visitor = new Insertion(visitor, hook, (access & Opcodes.ACC_STATIC) != 0, descriptor);
            }
        }
        return visitor;
    }

    private final class Insertion extends MethodVisitor {
        private final Hook hook;
        private final boolean isStatic;
        private final String descriptor;

        Insertion(MethodVisitor next, Hook hook, boolean isStatic, String descriptor) {
            super(Opcodes.ASM9, next);
            this.hook = hook;
            this.isStatic = isStatic;
            this.descriptor = descriptor;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (hook.isAtEnd) {
                return;
            }
            callCheck();
            Label goOn = new Label();
            if (hook.check.getReturnType() == boolean.class) {
                boolean isVoid = descriptor.endsWith(")V");
                mv.visitJumpInsn(Opcodes.IFNE, goOn);
                mv.visitInsn(isVoid ? Opcodes.NOP : Opcodes.ICONST_0);
                mv.visitInsn(isVoid ? Opcodes.RETURN : Opcodes.IRETURN);
                mv.visitLabel(goOn);
                mv.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
                // The method's first instruction may have a frame of its own.
                mv.visitInsn(Opcodes.NOP);
            } else if (hook.check.getReturnType() == String.class) {
                mv.visitInsn(Opcodes.DUP);
                mv.visitJumpInsn(Opcodes.IFNULL, goOn);
                mv.visitInsn(Opcodes.ARETURN);
                mv.visitLabel(goOn);
                mv.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {"java/lang/String"});
                mv.visitInsn(Opcodes.POP);
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (hook.isAtEnd && opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
                callCheck();
            }
            super.visitInsn(opcode);
        }

        @Override
        public void visitMaxs(int maxStack, int maxLocals) {
            super.visitMaxs(maxStack + MORE_STACK, maxLocals);
        }

        private void callCheck() {
            for (String operand : hook.operands) {
                load(operand);
            }
            String guard = Type.getInternalName(hook.check.getDeclaringClass());
            mv.visitMethodInsn(
                    Opcodes.INVOKESTATIC, guard, hook.check.getName(), Type.getMethodDescriptor(hook.check), false);
        }

        private void load(String operand) {
            if (operand.equals("result")) {
                mv.visitInsn(Opcodes.DUP);
            } else if (operand.equals("this")) {
                mv.visitVarInsn(Opcodes.ALOAD, 0);
            } else if (isField(operand)) {
                mv.visitVarInsn(Opcodes.ALOAD, 0);
                mv.visitFieldInsn(Opcodes.GETFIELD, hook.owner, operand, fieldTypes.get(operand));
            } else {
                Type[] parameters = Type.getArgumentTypes(descriptor);
                int position = Integer.parseInt(operand);
                int slot = isStatic ? 0 : 1;
                for (int earlier = 0; earlier < position; earlier++) {
                    slot += parameters[earlier].getSize();
                }
                mv.visitVarInsn(parameters[position].getOpcode(Opcodes.ILOAD), slot);
            }
        }
    }
}
