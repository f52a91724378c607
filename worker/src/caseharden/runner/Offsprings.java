package caseharden.runner;

import caseharden.runtime.Offspring;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** The JVMs that this runner's code has started with our agent in them. */
public final class Offsprings {
    private static final int PATIENCE_MILLIS = 20_000;
    private static final List<Line> LINES = new CopyOnWriteArrayList<>();

    private Offsprings() {}

    private static final class Line {
        Socket socket;
        ObjectInputStream in;
        ObjectOutputStream out;
    }

    /** Does nothing unless the environment would put the agent into a new JVM. */
    static void listen(int mutants, Supplier<Map<String, byte[][]>> variant) throws IOException {
        if (System.getenv("CASEHARDEN_OFFSPRING") == null) {
            return;
        }
        ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        String word = UUID.randomUUID().toString();
        Files.write(Offspring.addressFile(), Arrays.asList(Integer.toString(server.getLocalPort()), word));
        Runnable accept = () -> {
            while (!server.isClosed()) {
                try {
                    greet(server.accept(), word, mutants, variant);
                } catch (IOException endedAlready) {
                    // It has no more use for classes.
                }
            }
        };
        Thread thread = new Thread(Thread.currentThread().getThreadGroup().getParent(), accept, "caseharden-offsprings");
        thread.setDaemon(true);
        thread.start();
    }

    private static void greet(Socket socket, String word, int mutants, Supplier<Map<String, byte[][]>> variant)
            throws IOException {
        Line line = new Line();
        line.socket = socket;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(PATIENCE_MILLIS);
        line.in = new ObjectInputStream(new BufferedInputStream(socket.getInputStream()));
        if (!word.equals(line.in.readUTF())) {
            socket.close();
            return;
        }
        line.out = new ObjectOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        line.out.writeInt(mutants);
        line.out.writeObject(variant.get());
        line.out.flush();
        LINES.add(line);
    }

    /** The answers of those that are still there. */
    public static List<Object> ask(Offspring.Question question, Object argument) {
        List<Object> answers = new ArrayList<>();
        for (Line line : LINES) {
            try {
                line.out.reset();
                line.out.writeObject(question);
                line.out.writeObject(argument);
                line.out.flush();
                answers.add(line.in.readObject());
            } catch (IOException | ClassNotFoundException ended) {
                end(line);
            }
        }
        return answers;
    }

    /** They hold the classes of a variant that is no longer wanted. */
    static void endAll() {
        LINES.forEach(Offsprings::end);
    }

    private static void end(Line line) {
        LINES.remove(line);
        try {
            line.socket.close();
        } catch (IOException closedAlready) {
            // Its agent ends it either way.
        }
    }
}
