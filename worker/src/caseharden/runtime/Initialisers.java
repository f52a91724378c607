package caseharden.runtime;

/**
 * Follows the project's class initialisers, whose work outlives the test that set them off.
 *
 * <p>The count is shared by all threads, since an initialiser may hand its work to another one.
 */
public final class Initialisers {
    private static int running;
    private static int started;
    private static int failed;
    private static long fuelAtEntry;
    private static long fuelUsed;

    private Initialisers() {}

    /** Called first in every rewritten {@code <clinit>}. */
    public static void enter(int classNo) {
        Entries.ENTERED[classNo] = true;
        synchronized (Reach.LOCK) {
            if (running++ == 0) {
                fuelAtEntry = Fuel.used();
            }
            started++;
            Reach.recallRetiredSites();
        }
    }

    /** Called when one returns. */
    public static void leave() {
        synchronized (Reach.LOCK) {
            if (--running == 0) {
                fuelUsed += Fuel.used() - fuelAtEntry;
            }
        }
    }

    /** Called when one throws. */
    public static void fail() {
        synchronized (Reach.LOCK) {
            leave();
            failed++;
        }
    }

    /** How many have started in this JVM. */
    public static int started() {
        synchronized (Reach.LOCK) {
            return started;
        }
    }

    /** How many have thrown in this JVM. Each leaves a class that its loader can never use again. */
    public static int failed() {
        synchronized (Reach.LOCK) {
            return failed;
        }
    }

    /** The fuel that they have burnt in this JVM. */
    public static long fuelUsed() {
        synchronized (Reach.LOCK) {
            return fuelUsed;
        }
    }

    static boolean areRunning() {
        return running > 0;
    }
}
