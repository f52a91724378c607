package caseharden.protocol;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * A worker's end of the protocol: one line of JSON in, one line out.
 *
 * <p>A line that goes out starts with a mark that says what the JSON after it is. The lines travel
 * on pipes of their own where the system allows, so that nothing a test prints can reach them.
 */
public final class Server {
    /** Serves one operation. What it returns is written with {@link Json#write}. */
    public interface Handler {
        Object handle(Map<String, Object> request) throws Exception;
    }

    private static final char ANSWER = '=';
    private static final char ERROR = '!';
    private static final char PROGRESS = '.';
    /** Made in advance, since there may be no memory to make it when it is needed. */
    private static final byte[] OUT_OF_MEMORY = {'M', '\n'};

    private static final byte[] NO_PROGRESS = (PROGRESS + "null\n").getBytes(StandardCharsets.ISO_8859_1);

    private static OutputStream replies;
    private static long requestCount;
    /** Null between requests. */
    private static byte[] lastProgress;

    private Server() {}

    /** Answers requests on the calling thread, and ends the JVM when there are no more. */
    public static void serve(Map<String, Handler> ops) {
        try {
            BufferedReader requests = connect();
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                try {
                    answer(ops, line);
                } catch (OutOfMemoryError error) {
                    replies.write(OUT_OF_MEMORY);
                    break;
                }
            }
        } catch (IOException | UncheckedIOException error) {
            error.printStackTrace(new PrintStream(new FileOutputStream(FileDescriptor.err), true));
        }
        // Neither a test's threads nor its shutdown hooks may keep the JVM alive.
        Runtime.getRuntime().halt(0);
    }

    /** Says what the current request is about to do, which also restarts its timeout. */
    public static void progress(Object note) {
        send(PROGRESS, note);
    }

    /** Restarts the current request's timeout, and leaves what it last said as it is. Any thread may call it. */
    public static synchronized void repeatProgress() {
        if (lastProgress != null) {
            write(lastProgress);
        }
    }

    /** A number that tells requests apart, and 0 between them. */
    public static synchronized long requestBeingServed() {
        return lastProgress == null ? 0 : requestCount;
    }

    private static synchronized void beginRequest() {
        requestCount++;
        lastProgress = NO_PROGRESS;
    }

    private static BufferedReader connect() throws IOException {
        String requestPipe = System.clearProperty("caseharden.requests");
        String replyPipe = System.clearProperty("caseharden.replies");
        InputStream requests;
        if (requestPipe == null) {
            requests = new FileInputStream(FileDescriptor.in);
            replies = new FileOutputStream(FileDescriptor.out);
        } else {
            requests = new FileInputStream(requestPipe);
            replies = new FileOutputStream(replyPipe);
            haltWhenOrphaned();
        }
        System.setIn(new NoInput());
        System.setOut(new PrintStream(new Discard()));
        System.setErr(new PrintStream(new Discard()));
        return new BufferedReader(new InputStreamReader(requests, StandardCharsets.UTF_8), 1 << 16);
    }

    /** Nothing is ever written to standard input. It closes when our parent ends, however it ends. */
    private static void haltWhenOrphaned() {
        ThreadGroup outsideTests = Thread.currentThread().getThreadGroup().getParent();
        Thread lifeline = new Thread(outsideTests, "caseharden-lifeline") {
            @Override
            public void run() {
                try (InputStream input = new FileInputStream(FileDescriptor.in)) {
                    input.read();
                } catch (IOException closedByTest) {
                    return;
                }
                Runtime.getRuntime().halt(0);
            }
        };
        lifeline.setDaemon(true);
        lifeline.start();
    }

    private static void answer(Map<String, Handler> ops, String line) {
        beginRequest();
        try {
            @SuppressWarnings("unchecked")
            Map<String, Object> request = (Map<String, Object>) Json.parse(line);
            Handler handler = ops.get(request.get("op"));
            if (handler == null) {
                throw new IllegalArgumentException("Unknown operation " + request.get("op"));
            }
            send(ANSWER, handler.handle(request));
        } catch (OutOfMemoryError error) {
            throw error;
        } catch (Throwable error) {
            StringWriter trace = new StringWriter();
            error.printStackTrace(new PrintWriter(trace));
            send(ERROR, trace.toString());
        }
    }

    private static synchronized void send(char mark, Object value) {
        StringBuilder line = new StringBuilder(256).append(mark);
        Json.write(value, line);
        byte[] bytes = line.append('\n').toString().getBytes(StandardCharsets.ISO_8859_1);
        lastProgress = mark == PROGRESS && lastProgress != null ? bytes : null;
        write(bytes);
    }

    private static void write(byte[] line) {
        try {
            replies.write(line);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static final class Discard extends OutputStream {
        @Override
        public void write(int value) {}

        @Override
        public void write(byte[] bytes, int offset, int length) {}
    }
}
