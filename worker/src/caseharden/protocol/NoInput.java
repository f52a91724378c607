package caseharden.protocol;

import java.io.InputStream;

/** A worker's {@code System.in}. It is empty, and remembers being read: under a build, that read may wait for ever. */
public final class NoInput extends InputStream {
    private static volatile boolean wasRead;

    NoInput() {}

    /** Whether it has been read since the last call. */
    public static boolean takeWasRead() {
        boolean result = wasRead;
        wasRead = false;
        return result;
    }

    @Override
    public int read() {
        wasRead = true;
        return -1;
    }
}
