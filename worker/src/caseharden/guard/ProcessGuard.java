package caseharden.guard;

import java.io.IOException;

/** What the JDK's methods call before they start or end a process, this one included. */
public final class ProcessGuard {
    private static final int LONGEST_COMMAND = 200;
    private static final String[] RUNNERS_OWN_HALTS = {
        "caseharden.protocol.Server$", "caseharden.runner.Watchdog.", "java.lang.Terminator"
    };

    private ProcessGuard() {}

    public static void start(String[] command) throws IOException {
        if (!Policy.current.allowsPrograms) {
            // A command that the suite is excused for must not excuse others of the same program.
            String line = String.join(" ", command);
            String shown = line.substring(0, Math.min(line.length(), LONGEST_COMMAND));
            throw new IOException(Notes.refuse("run " + shown, "exec"));
        }
    }

    /** With no right to start one, any process that it could end is somebody else's. */
    public static boolean mayDestroy() {
        if (!Policy.current.allowsPrograms) {
            Notes.refuse("end another process", "exec");
        }
        return Policy.current.allowsPrograms;
    }

    /**
     * A sketch that exits is of no use, and need not cost a JVM. A test of the suite does end it, since
     * to go on would run code that its author had ruled out, and its verdict would be a guess.
     */
    public static void exit() {
        if (Notes.isStrict() && !Insides.isCalledFrom(RUNNERS_OWN_HALTS)) {
            throw new Error(Notes.refuse("end the JVM"));
        }
    }
}
