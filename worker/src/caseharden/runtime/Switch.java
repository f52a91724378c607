package caseharden.runtime;

import java.util.Arrays;

/** Decides which mutant of the schemata is on. One switch serves every thread and loader. */
public final class Switch {
    /** The size of {@link #WATCHED}. The rewriter knows it too, and refuses more mutants. */
    static final int CAPACITY = 1 << 20;

    /**
     * By mutant number, whether its site must leave the fast path: it is the active one, or a
     * recording has something left to learn about it. The array is final and a site's number is a
     * constant, so compiled code reads one byte at a fixed address. The last slot is never set: it
     * stands for "no mutant" at a site that has room for two.
     */
    static final boolean[] WATCHED = new boolean[CAPACITY];

    static final int NONE = -1;

    private static int mutantCount;
    private static int active = NONE;
    private static volatile boolean hit;
    private static volatile boolean hitUnderInitialiser;

    private Switch() {}

    /** Sizes the runtime for a catalog, switches its mutants off and ends any recording. */
    public static void prepare(int mutantCount) {
        if (mutantCount < 0 || mutantCount >= CAPACITY) {
            throw new IllegalArgumentException("cannot switch " + mutantCount + " mutants");
        }
        synchronized (Reach.LOCK) {
            Reach.prepare(mutantCount);
            activate(NONE);
            watchAll(false);
            Switch.mutantCount = mutantCount;
        }
    }

    /** Switches one mutant on and the previous one off; -1 leaves none on. */
    public static void activate(int no) {
        synchronized (Reach.LOCK) {
            if (no < NONE || no >= mutantCount) {
                throw new IllegalArgumentException("no mutant " + no + " among " + mutantCount);
            }
            if (active != NONE) {
                WATCHED[active] = false;
            }
            if (Reach.isRecording()) {
                watchAll(no == NONE);
            }
            active = no;
            hit = false;
            hitUnderInitialiser = false;
            if (no != NONE) {
                WATCHED[no] = true;
            }
        }
    }

    /** Whether the active mutant's site has run since it was activated. */
    public static boolean wasHit() {
        return hit;
    }

    /** Like {@link #wasHit}, but since this was last called. */
    public static boolean takeHit() {
        boolean wasHit = hit;
        if (wasHit) {
            hit = false;
        }
        return wasHit;
    }

    /** Whether it ran during a class initialiser, and so may have left a fault in static state. */
    public static boolean wasHitUnderInitialiser() {
        return hitUnderInitialiser;
    }

    static boolean isAnyActive() {
        return active != NONE;
    }

    static void watchAll(boolean watched) {
        Arrays.fill(WATCHED, 0, mutantCount, watched);
    }

    /**
     * The slow path of a site: whether to commit the fault.
     *
     * @param infects whether the fault would change a value or a jump this time
     */
    static boolean fires(int no, boolean infects) {
        if (active == NONE) {
            Reach.record(no, infects);
            return false;
        }
        return hits(no);
    }

    /** Like {@link #fires(int, boolean)}, at a comparison of two whole numbers. */
    static boolean fires(int no, boolean infects, long left, long right) {
        if (active == NONE) {
            Reach.record(no, infects, left, right);
            return false;
        }
        return hits(no);
    }

    private static boolean hits(int no) {
        if (no != active) {
            return false;
        }
        // Reading first spares a mutant in a hot loop the cost of a volatile write.
        if (!hit) {
            hit = true;
        }
        if (Initialisers.areRunning()) {
            hitUnderInitialiser = true;
        }
        return true;
    }
}
