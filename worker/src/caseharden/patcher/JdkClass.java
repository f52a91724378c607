package caseharden.patcher;

import java.io.IOException;
import java.io.InputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Opcodes;

/** A class of the JDK that is running. */
final class JdkClass {
    final ClassReader reader;

    private JdkClass(ClassReader reader) {
        this.reader = reader;
    }

    /** Null if there is none of that internal name. */
    static JdkClass find(String name) throws IOException {
        try (InputStream bytes = Object.class.getResourceAsStream("/" + name + ".class")) {
            return bytes == null ? null : new JdkClass(new ClassReader(bytes));
        }
    }

    /** The descriptor of a field that it has or inherits, or null. */
    String typeOfField(String field) throws IOException {
        String[] found = new String[1];
        ClassVisitor finder = new ClassVisitor(Opcodes.ASM9) {
            @Override
            public FieldVisitor visitField(int access, String name, String type, String signature, Object value) {
                found[0] = name.equals(field) ? type : found[0];
                return null;
            }
        };
        reader.accept(finder, ClassReader.SKIP_CODE);
        return found[0] != null || reader.getSuperName() == null
                ? found[0]
                : find(reader.getSuperName()).typeOfField(field);
    }
}
