package caseharden.api;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** The end of what the application has printed. */
final class Log extends OutputStream {
    private static final int CAPACITY = 1 << 16;
    private static final int BYTES_AT_THE_END = 4000;
    private static final int MOST_WAITS = 6;
    private static final int WAIT_MILLIS = 15;

    private final byte[] ring = new byte[CAPACITY];
    /** Rust quotes the end of it when the JVM dies. */
    private final OutputStream outside = new FileOutputStream(FileDescriptor.err);

    private long written;
    private boolean isFollowing;
    /** Whether all of it goes outside at once. A long search would fill a disk that way. */
    private boolean isLoud = true;

    void takeTheConsole() {
        PrintStream console = new PrintStream(this, true);
        System.setOut(console);
        System.setErr(console);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> sayLast("")));
    }

    /** Returns the thread that does so. */
    Thread follow(InputStream output) {
        isFollowing = true;
        Thread thread = new Thread(() -> copy(output), "caseharden-log");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private void copy(InputStream output) {
        byte[] buffer = new byte[8192];
        try {
            for (int got = output.read(buffer); got >= 0; got = output.read(buffer)) {
                write(buffer, 0, got);
            }
        } catch (IOException ended) {
            // There is no more to read.
        }
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        for (int i = 0; i < length; i++) {
            ring[(int) (written++ % CAPACITY)] = bytes[offset + i];
        }
        if (isLoud || length < BYTES_AT_THE_END / 8) {
            outside.write(bytes, offset, length);
        }
    }

    /** From now on only short writes go outside, which leaves out stack traces. */
    synchronized void hush() {
        isLoud = false;
    }

    synchronized long mark() {
        return written;
    }

    synchronized String since(long mark) {
        long first = Math.max(Math.max(0, mark), written - CAPACITY);
        byte[] bytes = new byte[(int) (written - first)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = ring[(int) ((first + i) % CAPACITY)];
        }
        return new String(bytes, StandardCharsets.UTF_8);
    }

    /** The same, once what another process has printed has come through its pipe. */
    String settledSince(long mark) throws InterruptedException {
        long seen = -1;
        for (int waits = 0; isFollowing && waits < MOST_WAITS && (seen != mark() || seen == mark); waits++) {
            seen = mark();
            Thread.sleep(WAIT_MILLIS);
        }
        return since(mark);
    }

    /** For a JVM that is about to end. */
    void sayLast(String words) {
        try {
            outside.write((since(mark() - BYTES_AT_THE_END) + words).getBytes(StandardCharsets.UTF_8));
        } catch (IOException closed) {
            // Nobody is reading.
        }
    }
}
