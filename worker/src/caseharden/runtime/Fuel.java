package caseharden.runtime;

/**
 * Ends endless loops by counting instead of waiting. Every method entry and back edge of the
 * schemata burns one unit.
 *
 * <p>The tank is shared by all threads and is not synchronised: threads that race may burn less
 * than their due, but each of them still runs dry.
 */
public final class Fuel {
    /** Made ahead of time, since the stack or the heap may be nearly full when it is needed. */
    private static final Exhausted EXHAUSTED = new Exhausted();

    private static long filled = Long.MAX_VALUE;
    private static long left = Long.MAX_VALUE;
    private static volatile boolean ranOut;

    private Fuel() {}

    /** Thrown by every burn once the tank is empty, so that catching it does not save a loop. */
    public static final class Exhausted extends Error {
        private static final long serialVersionUID = 1L;

        private Exhausted() {
            super("out of fuel: the code ran far longer than expected", null, false, false);
        }
    }

    /** Allows this many burns from now on. Until the first call there is no limit. */
    public static void fill(long units) {
        filled = units;
        left = units;
        ranOut = false;
    }

    /** Ends whatever is running at its next burn, as if it had run out. */
    public static void drain() {
        left = 0;
        ranOut = true;
    }

    /** The units burnt since the last fill. */
    public static long used() {
        return filled - left;
    }

    /** Whether a burn has been refused since the last fill, even if the code caught the error. */
    public static boolean ranOut() {
        return ranOut;
    }

    /** Called first in every method of the schemata. */
    public static void enter(int classNo) {
        Entries.COUNTS[classNo]++;
        burn();
    }

    /** Called on every back edge of the schemata. */
    public static void burn() {
        long units = left;
        if (units <= 0) {
            throw exhausted();
        }
        left = units - 1;
    }

    private static Exhausted exhausted() {
        ranOut = true;
        return EXHAUSTED;
    }
}
