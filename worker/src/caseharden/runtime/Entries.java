package caseharden.runtime;

import java.util.Arrays;

/** Counts the entries into each main class, since a stored result holds only while those stay the same. */
public final class Entries {
    /** By a class's place among the schemata. Threads that race may count too few, but never none. */
    static final int[] COUNTS = new int[Switch.CAPACITY];

    private Entries() {}

    /** Whether a class was entered since the counts were last taken. */
    public static boolean include(int classNo) {
        return COUNTS[classNo] != 0;
    }

    /** The counts of the first classes since the last call. */
    public static int[] take(int classCount) {
        int[] counts = Arrays.copyOf(COUNTS, classCount);
        Arrays.fill(COUNTS, 0, classCount, 0);
        return counts;
    }
}
