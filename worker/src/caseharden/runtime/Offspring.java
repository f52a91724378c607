package caseharden.runtime;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The agent in a JVM that a runner's code has started. It swaps in the classes of the runner's variant, says what
 * they recorded, and ends its JVM when the runner's ends.
 */
public final class Offspring implements ClassFileTransformer {
    /** In a runner's temp folder: the port that it listens on, and a word that shows who is calling. */
    public static final String ADDRESS_FILE = "caseharden-offspring";

    /** What a runner may ask. Each is followed by one object, and answered with one. */
    public enum Question {
        START_TRACE,
        STOP_TRACE,
        PROBES
    }

    /** By internal name, a class as the build left it and as the variant has it. */
    private final Map<String, byte[][]> classes;

    private Offspring(Map<String, byte[][]> classes) {
        this.classes = classes;
    }

    @SuppressWarnings("unchecked")
    public static void premain(String unused, Instrumentation instrumentation)
            throws IOException, ClassNotFoundException {
        Path file = addressFile();
        // A runner inherits the same options, and starts before there is such a file.
        if (file == null || !Files.exists(file)) {
            return;
        }
        List<String> address = Files.readAllLines(file);
        Socket runner = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(address.get(0)));
        runner.setTcpNoDelay(true);
        ObjectOutputStream out = new ObjectOutputStream(new BufferedOutputStream(runner.getOutputStream()));
        out.writeUTF(address.get(1));
        out.flush();
        ObjectInputStream in = new ObjectInputStream(new BufferedInputStream(runner.getInputStream()));
        Switch.prepare(in.readInt());
        instrumentation.addTransformer(new Offspring((Map<String, byte[][]>) in.readObject()));
        Thread answering = new Thread(() -> answer(in, out), "caseharden-offspring");
        answering.setDaemon(true);
        answering.start();
    }

    /** Null outside a runner. */
    public static Path addressFile() {
        String folder = System.getenv("TMPDIR");
        return folder == null ? null : Paths.get(folder, ADDRESS_FILE);
    }

    private static void answer(ObjectInputStream in, ObjectOutputStream out) {
        try {
            while (true) {
                Question question = (Question) in.readObject();
                Object argument = in.readObject();
                if (question == Question.START_TRACE) {
                    Trace.startOnEveryThread();
                    out.writeObject(null);
                } else {
                    out.writeObject(question == Question.PROBES ? Probes.take() : Trace.stop((boolean[]) argument));
                }
                out.reset();
                out.flush();
            }
        } catch (IOException | ClassNotFoundException runnerIsGone) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** A class from an older jar is left alone, since what it recorded would be about other code. */
    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        byte[][] forms = name == null ? null : classes.get(name);
        return forms != null && Arrays.equals(forms[0], bytes) ? forms[1] : null;
    }
}
