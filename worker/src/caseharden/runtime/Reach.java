package caseharden.runtime;

import java.util.Arrays;

/**
 * Records which mutants the unmutated program reaches, on any thread. Nothing is recorded while a
 * mutant is active.
 *
 * <p>A site goes back to its fast path as soon as it has nothing more to tell, so most hot loops
 * run at full speed during a recording.
 */
public final class Reach {
    /** Guards every change of mode, here and in {@link Switch}. */
    static final Object LOCK = new Object();

    private static final int REACHED = 1;
    private static final int INFECTED = 2;
    private static final int UNDER_INITIALISER = 4;
    private static final int COMPARED = 8;

    private static boolean recording;
    private static byte[] marks = new byte[0];
    /** The closest operands of mutant n, at 2n and 2n + 1. Valid where COMPARED is marked. */
    private static long[] operands = new long[0];
    /** The mutants that have marks, so that a snapshot need not look at the others. */
    private static int[] touched = new int[0];

    private static int touchedCount;

    private Reach() {}

    /** What one recording saw. Every array is sorted by mutant number. */
    public static final class Snapshot {
        /** The mutants whose instruction was about to run. */
        public final int[] reached;
        /** Those that would have changed a value or a jump at least once. */
        public final int[] infected;
        /** Those reached while one of the project's class initialisers was running. */
        public final int[] underInitialiser;
        /** Triples of mutant, left and right: the int or long operands that came nearest to equal. */
        public final long[] closest;

        private Snapshot(int[] reached) {
            this.reached = reached;
            infected = marked(reached, INFECTED);
            underInitialiser = marked(reached, UNDER_INITIALISER);
            int[] compared = marked(reached, COMPARED);
            closest = new long[3 * compared.length];
            for (int i = 0; i < compared.length; i++) {
                closest[3 * i] = compared[i];
                closest[3 * i + 1] = operands[2 * compared[i]];
                closest[3 * i + 2] = operands[2 * compared[i] + 1];
            }
        }
    }

    /** Begins an empty recording, dropping one that was not stopped. */
    public static void start() {
        synchronized (LOCK) {
            forget();
            setRecording(true);
        }
    }

    /** Ends the recording. With none under way, the snapshot is empty. */
    public static Snapshot stop() {
        synchronized (LOCK) {
            setRecording(false);
            int[] reached = Arrays.copyOf(touched, touchedCount);
            Arrays.sort(reached);
            Snapshot snapshot = new Snapshot(reached);
            forget();
            return snapshot;
        }
    }

    /**
     * Called on entry to a method that is too large to hold switches. Its mutants, which have
     * consecutive numbers, all count as reached and infected.
     */
    public static void enterUnswitched(int first, int count) {
        if (recording && Switch.WATCHED[first]) {
            for (int no = first; no < first + count; no++) {
                Switch.fires(no, true);
            }
        }
    }

    static void prepare(int mutantCount) {
        recording = false;
        marks = new byte[mutantCount];
        operands = new long[2 * mutantCount];
        touched = new int[mutantCount];
        touchedCount = 0;
    }

    static boolean isRecording() {
        return recording;
    }

    static void record(int no, boolean infects) {
        int seen = marksFor(infects);
        if (!Switch.WATCHED[no] || (!infects && (marks[no] & seen) == seen)) {
            return;
        }
        synchronized (LOCK) {
            if (mark(no, seen) && (marks[no] & INFECTED) != 0) {
                retire(no);
            }
        }
    }

    static void record(int no, boolean infects, long left, long right) {
        if (!Switch.WATCHED[no]) {
            return;
        }
        int seen = marksFor(infects) | COMPARED;
        if (left != right && (marks[no] & seen) == seen && !isCloser(no, left, right)) {
            return;
        }
        synchronized (LOCK) {
            boolean closer = (marks[no] & COMPARED) == 0 || isCloser(no, left, right);
            if (mark(no, seen)) {
                if (closer) {
                    operands[2 * no] = left;
                    operands[2 * no + 1] = right;
                }
                if (left == right && (marks[no] & INFECTED) != 0) {
                    retire(no);
                }
            }
        }
    }

    /** A retired site has one thing left to tell once an initialiser starts: that it ran under it. */
    static void recallRetiredSites() {
        if (recording && !Switch.isAnyActive()) {
            for (int i = 0; i < touchedCount; i++) {
                Switch.WATCHED[touched[i]] = true;
            }
        }
    }

    private static void retire(int no) {
        if (!Initialisers.areRunning() || (marks[no] & UNDER_INITIALISER) != 0) {
            Switch.WATCHED[no] = false;
        }
    }

    private static int marksFor(boolean infects) {
        return REACHED | (infects ? INFECTED : 0) | (Initialisers.areRunning() ? UNDER_INITIALISER : 0);
    }

    /** Returns false if the recording ended while this thread was on its way here. */
    private static boolean mark(int no, int seen) {
        if (!recording || Switch.isAnyActive()) {
            return false;
        }
        if (marks[no] == 0) {
            touched[touchedCount++] = no;
        }
        marks[no] = (byte) (marks[no] | seen);
        return true;
    }

    private static boolean isCloser(int no, long left, long right) {
        return distance(left, right) < distance(operands[2 * no], operands[2 * no + 1]);
    }

    /** The gap needs all 64 bits; the offset makes a signed comparison order it correctly. */
    private static long distance(long left, long right) {
        return (left > right ? left - right : right - left) + Long.MIN_VALUE;
    }

    private static void setRecording(boolean on) {
        recording = on;
        if (!Switch.isAnyActive()) {
            Switch.watchAll(on);
        }
    }

    private static void forget() {
        for (int i = 0; i < touchedCount; i++) {
            marks[touched[i]] = 0;
        }
        touchedCount = 0;
    }

    private static int[] marked(int[] mutants, int mark) {
        int[] found = new int[mutants.length];
        int count = 0;
        for (int no : mutants) {
            if ((marks[no] & mark) != 0) {
                found[count++] = no;
            }
        }
        return Arrays.copyOf(found, count);
    }
}
