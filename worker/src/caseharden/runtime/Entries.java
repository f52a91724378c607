package caseharden.runtime;

import java.util.Arrays;

/** Notes the main classes whose code has run, since a stored result holds only while they stay the same. */
public final class Entries {
    /** By a class's place among the schemata. */
    static final boolean[] ENTERED = new boolean[Switch.CAPACITY];

    private Entries() {}

    /** The numbers, ascending, of the classes that were entered since the last call. */
    public static int[] take(int classCount) {
        int[] entered = new int[classCount];
        int count = 0;
        for (int no = 0; no < classCount; no++) {
            if (ENTERED[no]) {
                ENTERED[no] = false;
                entered[count++] = no;
            }
        }
        return Arrays.copyOf(entered, count);
    }
}
