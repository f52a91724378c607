package caseharden.circumstances;

import caseharden.protocol.Server;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A worker that rewrites classes of the JDK that it runs on, for the JVMs of stability runs to start from. */
public final class JdkPatches {
    private static final String CHANCE = "caseharden/runtime/Chance";
    private static final String UNSEEDED = "caseharden$unseeded";
    /** What tells the date. Classes that only measure a wait keep the system's clock, as the JVM's own waits do. */
    private static final String[] CLOCK_READERS = {
        "java/text/SimpleDateFormat",
        "java/time/Clock",
        "java/time/Clock$SystemClock",
        "java/time/Clock$SystemInstantSource",
        "java/util/Date",
        "java/util/GregorianCalendar",
        "java/util/JapaneseImperialCalendar",
        "java/util/Timer",
        "java/util/TimerThread",
        "sun/util/locale/provider/CalendarProviderImpl"
    };

    private final Map<String, ClassNode> classes = new TreeMap<>();

    private JdkPatches() {}

    public static void main(String[] arguments) {
        Server.serve(Collections.singletonMap("patch", JdkPatches::patch));
    }

    /** The classes by name. The request's salt decides the order of hash tables: -1 reverses it. */
    private static Object patch(Map<String, Object> request) throws IOException {
        JdkPatches patches = new JdkPatches();
        int salt = ((Long) request.get("salt")).intValue();
        patches.salt("java/util/HashMap", "hash", "(Ljava/lang/Object;)I", salt);
        // Its negative hashes mark special nodes.
        patches.salt("java/util/concurrent/ConcurrentHashMap", "spread", "(I)I", salt & Integer.MAX_VALUE);
        for (String reader : CLOCK_READERS) {
            if (ClassLoader.getSystemResource(reader + ".class") != null) {
                patches.useOurClock(reader);
            }
        }
        patches.reportUnlessSeeded("java/util/Random", "next", "(I)I");
        patches.reportUnlessSeeded("java/util/SplittableRandom", "nextSeed", "()J");
        patches.report("java/util/concurrent/ThreadLocalRandom", "nextSeed", "()J");
        patches.report("java/security/SecureRandom", "nextBytes", "([B)V");

        Map<String, Object> answer = new TreeMap<>();
        patches.classes.forEach((name, node) -> {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            node.accept(writer);
            answer.put(name, Base64.getEncoder().encodeToString(writer.toByteArray()));
        });
        return answer;
    }

    private void salt(String owner, String name, String descriptor, int salt) throws IOException {
        MethodNode method = method(owner, name, descriptor);
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction.getOpcode() == Opcodes.IRETURN) {
                method.instructions.insertBefore(instruction, code(new LdcInsnNode(salt), new InsnNode(Opcodes.IXOR)));
            }
        }
    }

    private void useOurClock(String owner) throws IOException {
        for (MethodNode method : read(owner).methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                if (instruction.getOpcode() == Opcodes.INVOKESTATIC) {
                    MethodInsnNode call = (MethodInsnNode) instruction;
                    if (call.name.equals("currentTimeMillis") || call.name.equals("getNanoTimeAdjustment")) {
                        call.owner = ClockAgent.CLOCK;
                    }
                }
            }
        }
    }

    private void report(String owner, String name, String descriptor) throws IOException {
        method(owner, name, descriptor).instructions.insert(code(new InsnNode(Opcodes.ICONST_1), drawn()));
    }

    /** A new field says that the generator was made without a seed, and has been given none since. */
    private void reportUnlessSeeded(String owner, String name, String descriptor) throws IOException {
        ClassNode generator = read(owner);
        generator.fields.add(new FieldNode(Opcodes.ACC_PRIVATE | Opcodes.ACC_TRANSIENT, UNSEEDED, "Z", null, null));
        InsnList constructor = method(owner, "<init>", "()V").instructions;
        for (AbstractInsnNode instruction : constructor.toArray()) {
            if (instruction.getOpcode() == Opcodes.RETURN) {
                constructor.insertBefore(instruction, mark(owner, Opcodes.ICONST_1));
            }
        }
        for (MethodNode method : generator.methods) {
            if (method.name.equals("setSeed")) {
                method.instructions.insert(mark(owner, Opcodes.ICONST_0));
            }
        }
        FieldInsnNode isUnseeded = new FieldInsnNode(Opcodes.GETFIELD, owner, UNSEEDED, "Z");
        method(owner, name, descriptor).instructions.insert(code(self(), isUnseeded, drawn()));
    }

    private static InsnList mark(String owner, int constant) {
        return code(self(), new InsnNode(constant), new FieldInsnNode(Opcodes.PUTFIELD, owner, UNSEEDED, "Z"));
    }

    private static AbstractInsnNode self() {
        return new VarInsnNode(Opcodes.ALOAD, 0);
    }

    private static AbstractInsnNode drawn() {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, CHANCE, "drawn", "(Z)V", false);
    }

    private static InsnList code(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        for (AbstractInsnNode instruction : instructions) {
            list.add(instruction);
        }
        return list;
    }

    private MethodNode method(String owner, String name, String descriptor) throws IOException {
        for (MethodNode method : read(owner).methods) {
            if (method.name.equals(name) && method.desc.equals(descriptor)) {
                return method;
            }
        }
        throw new IOException("this JDK has no " + owner + "." + name + descriptor);
    }

    private ClassNode read(String name) throws IOException {
        if (!classes.containsKey(name)) {
            ClassNode node = new ClassNode();
            try (InputStream bytes = ClassLoader.getSystemResourceAsStream(name + ".class")) {
                new ClassReader(bytes).accept(node, 0);
            }
            classes.put(name, node);
        }
        return classes.get(name);
    }
}
