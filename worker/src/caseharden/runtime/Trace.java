package caseharden.runtime;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Records how near one thread, or every thread, comes to each target of a traced class. A target is a number, and the ways of one
 * decision have consecutive ones. A distance of zero is a hit.
 */
public final class Trace {
    /** The rewriter knows it too, and traces no more. */
    private static final int CAPACITY = 1 << 16;

    private static final long FARTHEST = 1L << 40;
    /** Of a difference of one, where the values need not be whole. */
    private static final int STEPS_PER_UNIT = 16;

    private static final int MISSING_LETTER = 128;
    private static final int LONGEST_TEXT = 64;
    private static final int MOST_PAIRS = 12;
    private static final int MOST_MEMBERS = 8;
    /** Going through these runs none of the user's code. */
    private static final Pattern PLAIN_COLLECTION = Pattern.compile("java\\.util\\.((Linked)?Hash(Map|Set)|Tree(Map|Set)"
            + "|ArrayList|Arrays\\$ArrayList|Properties|ImmutableCollections\\$.*|concurrent\\.Concurrent.*Map)");

    private static final ClassValue<Boolean> IS_PLAIN = new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return PLAIN_COLLECTION.matcher(type.getName()).matches();
        }
    };

    /** By target: one more than the least distance, or 0, and the two operands that gave it. */
    private static final long[] NEAREST = new long[3 * CAPACITY];

    private static final int[] TOUCHED = new int[CAPACITY];
    private static final List<String> PAIRS = new ArrayList<>();

    private static Thread owner;
    /** A server handles a request on threads of its own choice. */
    private static boolean isOpen;

    private static int touchedCount;
    /** How far from true the latest comparison of two objects was. */
    private static long pending;

    private static long heldLong;
    private static double heldDouble;

    private Trace() {}

    /** What one recording saw. */
    public static final class Snapshot implements Serializable {
        private static final long serialVersionUID = 1L;

        public final int[] hit;
        /** For each target that was missed: its number, its distance and the two operands. */
        public final long[] near;
        /** In pairs: two texts that were compared and differed. */
        public final ArrayList<String> texts = new ArrayList<>(PAIRS);

        private Snapshot(boolean[] closed) {
            int[] hits = new int[touchedCount];
            long[] misses = new long[4 * touchedCount];
            int hitCount = 0;
            int missCount = 0;
            for (int i = 0; i < touchedCount; i++) {
                int target = TOUCHED[i];
                if (NEAREST[3 * target] == 1) {
                    hits[hitCount++] = target;
                } else if (target >= closed.length || !closed[target]) {
                    misses[missCount] = target;
                    System.arraycopy(NEAREST, 3 * target, misses, missCount + 1, 3);
                    misses[missCount + 1]--;
                    missCount += 4;
                }
            }
            hit = Arrays.copyOf(hits, hitCount);
            near = Arrays.copyOf(misses, missCount);
        }
    }

    /** Begins to record on this thread. */
    public static void start() {
        pending = 0;
        owner = Thread.currentThread();
    }

    public static synchronized void startOnEveryThread() {
        pending = 0;
        isOpen = true;
    }

    private static boolean isWatched() {
        return owner == Thread.currentThread() || isOpen;
    }

    /** Ends the recording, if there is one. How near it came to the {@code closed} targets is left out. */
    public static synchronized Snapshot stop(boolean[] closed) {
        owner = null;
        isOpen = false;
        Snapshot snapshot = new Snapshot(closed);
        while (touchedCount > 0) {
            NEAREST[3 * TOUCHED[--touchedCount]] = 0;
        }
        PAIRS.clear();
        return snapshot;
    }

    public static void hit(int target) {
        if (isWatched()) {
            note(target, 0, 0, 0);
        }
    }

    /** For the arms of a switch and the returns of a method, which report their own hits. */
    public static void choose(int key, int first, int ways) {
        for (int way = 0; way < ways && isWatched(); way++) {
            note(first + way, 1, key, key);
        }
    }

    /** The ways are false and true. */
    public static void truth(int value, int first) {
        if (isWatched()) {
            note(first, value == 0 ? 0 : 1, 0, 0);
            note(first + 1, value == 0 ? 1 + pending : 0, 0, 0);
            pending = 0;
        }
    }

    public static void same(Object left, Object right, int first) {
        truth(left == right ? 1 : 0, first);
    }

    /** Two ways are equal and unequal. Three are equal, less and greater. */
    public static void ints(int left, int right, int first, int ways) {
        if (isWatched()) {
            compare(Integer.compare(left, right), Math.abs((long) left - right), left, right, first, ways);
        }
    }

    /** No instruction copies two wide values, so the right one comes ahead. */
    public static void hold(long right) {
        heldLong = right;
    }

    public static void hold(double right) {
        heldDouble = right;
    }

    public static void longs(long left, int first, int ways) {
        if (isWatched()) {
            long right = heldLong;
            long apart = left > right ? left - right : right - left;
            compare(Long.compare(left, right), apart < 0 ? FARTHEST : apart, left, right, first, ways);
        }
    }

    public static void doubles(double left, int first, int ways) {
        if (isWatched()) {
            double right = heldDouble;
            double apart = Math.abs(left - right) * STEPS_PER_UNIT;
            long distance = left == right ? 0 : apart < FARTHEST ? 1 + (long) apart : FARTHEST;
            // With NaN it is neither less nor greater, and then only unequal.
            int sign = left == right ? 0 : left < right ? -1 : left > right ? 1 : 2;
            compare(sign, distance, Math.round(left), Math.round(right), first, ways);
        }
    }

    public static void floats(float left, float right, int first, int ways) {
        heldDouble = right;
        doubles(left, first, ways);
    }

    /** Comes before a call that compares two objects, or looks for the right one in the left. */
    public static void operands(Object left, Object right) {
        if (!isWatched() || left == null || !isWord(right)) {
            return;
        }
        if (isWord(left)) {
            pending = apart(left.toString(), right.toString());
        } else if (IS_PLAIN.get(left.getClass())) {
            Collection<?> members = left instanceof Map ? ((Map<?, ?>) left).keySet() : (Collection<?>) left;
            int count = 0;
            pending = FARTHEST;
            for (Object member : members) {
                if (count++ == MOST_MEMBERS) {
                    break;
                }
                pending = isWord(member) ? Math.min(pending, apart(right.toString(), member.toString())) : pending;
            }
        }
    }

    private static boolean isWord(Object value) {
        Class<?> type = value == null ? null : value.getClass();
        return type == String.class || type == BigDecimal.class || type == Integer.class || type == Long.class;
    }

    private static long apart(String one, String other) {
        long distance = (long) MISSING_LETTER * Math.abs(one.length() - other.length());
        for (int i = Math.min(LONGEST_TEXT, Math.min(one.length(), other.length())) - 1; i >= 0; i--) {
            distance += Math.min(MISSING_LETTER - 1, Math.abs(one.charAt(i) - other.charAt(i)));
        }
        if (distance > 0 && one.length() <= LONGEST_TEXT && other.length() <= LONGEST_TEXT) {
            notePair(one, other);
        }
        return distance;
    }

    /** The latest are the likeliest to have turned the run away. */
    private static synchronized void notePair(String one, String other) {
        if (PAIRS.size() >= 2 * MOST_PAIRS) {
            PAIRS.subList(0, 2).clear();
        }
        PAIRS.add(one);
        PAIRS.add(other);
    }

    private static void compare(int sign, long apart, long left, long right, int first, int ways) {
        long distance = Math.min(apart, FARTHEST);
        note(first, distance, left, right);
        if (ways == 2) {
            note(first + 1, sign == 0 ? 1 : 0, left, right);
        } else {
            note(first + 1, sign == -1 ? 0 : distance + 1, left, right);
            note(first + 2, sign == 1 ? 0 : distance + 1, left, right);
        }
    }

    private static void note(int target, long distance, long left, long right) {
        if (isOpen) {
            synchronized (Trace.class) {
                noteUnlocked(target, distance, left, right);
            }
        } else if (owner != null) {
            noteUnlocked(target, distance, left, right);
        }
    }

    private static void noteUnlocked(int target, long distance, long left, long right) {
        long known = NEAREST[3 * target];
        if (known == 0) {
            TOUCHED[touchedCount++] = target;
        }
        if (known == 0 || distance + 1 < known) {
            NEAREST[3 * target] = distance + 1;
            NEAREST[3 * target + 1] = left;
            NEAREST[3 * target + 2] = right;
        }
    }
}
