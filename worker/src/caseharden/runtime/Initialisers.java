package caseharden.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntConsumer;

/**
 * Follows the project's class initialisers, whose work outlives the test that set them off.
 *
 * <p>The count is shared by all threads, since an initialiser may hand its work to another one.
 */
public final class Initialisers {
    /** The classes that this thread is initialising, the latest first. */
    private static final ThreadLocal<Deque<Integer>> CLASSES = new ThreadLocal<>();

    private static volatile IntConsumer listener;
    private static int running;
    private static int started;
    private static int failed;
    private static long fuelAtEntry;
    private static long fuelUsed;

    private Initialisers() {}

    /** Called first in every rewritten {@code <clinit>}. */
    public static void enter(int classNo) {
        Entries.COUNTS[classNo]++;
        if (CLASSES.get() == null) {
            CLASSES.set(new ArrayDeque<>());
        }
        CLASSES.get().push(classNo);
        beginLastingWork();
    }

    /** Also called for other work that outlives its test, such as the start of an application context. */
    public static void beginLastingWork() {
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
        Integer classNo = end();
        IntConsumer told = listener;
        if (told != null && classNo != null) {
            told.accept(classNo);
        }
    }

    /** Called when one throws. */
    public static void fail() {
        synchronized (Reach.LOCK) {
            end();
            failed++;
        }
    }

    /** From now on, this is given the number of each class whose initialiser returns. It may be null. */
    public static void tell(IntConsumer newListener) {
        listener = newListener;
    }

    public static void endLastingWork() {
        synchronized (Reach.LOCK) {
            if (--running == 0) {
                fuelUsed += Fuel.used() - fuelAtEntry;
            }
        }
    }

    private static Integer end() {
        endLastingWork();
        // Tests that clear thread locals by reflection exist.
        return CLASSES.get() == null ? null : CLASSES.get().poll();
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

    /** Whether any is running now, on any thread. */
    public static boolean areRunning() {
        return running > 0;
    }
}
