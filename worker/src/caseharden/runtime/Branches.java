package caseharden.runtime;

import static caseharden.runtime.Switch.WATCHED;
import static caseharden.runtime.Switch.fires;

/**
 * The sites of conditional jumps that a mutant may remove. Each method is that of {@link Jumps}
 * with two more mutants, which fix the condition at true and at false.
 *
 * <p>They are apart from {@link Jumps} so that other sites need not read two more flags. All but
 * those for longs stay within the 35 bytes up to which the JIT inlines a method.
 */
public final class Branches {
    private Branches() {}

    public static boolean less(int left, int right, int boundary, int negation, int yes, int no) {
        if (anyWatched(boundary, negation, yes, no)) {
            return watchedLess(left, right, boundary, negation, yes, no);
        }
        return left < right;
    }

    public static boolean less(long left, long right, int boundary, int negation, int yes, int no) {
        if (anyWatched(boundary, negation, yes, no)) {
            return fixed(Jumps.less(left, right, boundary, negation), left, right, yes, no);
        }
        return left < right;
    }

    public static boolean greater(int left, int right, int boundary, int negation, int yes, int no) {
        if (anyWatched(boundary, negation, yes, no)) {
            return watchedGreater(left, right, boundary, negation, yes, no);
        }
        return left > right;
    }

    public static boolean greater(long left, long right, int boundary, int negation, int yes, int no) {
        if (anyWatched(boundary, negation, yes, no)) {
            return fixed(Jumps.greater(left, right, boundary, negation), left, right, yes, no);
        }
        return left > right;
    }

    public static boolean equal(int left, int right, int negation, int yes, int no) {
        return anyWatched(negation, yes, no) ? watchedEqual(left, right, negation, yes, no) : left == right;
    }

    public static boolean equal(long left, long right, int negation, int yes, int no) {
        return anyWatched(negation, yes, no) ? watchedEqual(left, right, negation, yes, no) : left == right;
    }

    public static boolean negative(int sign, int boundary, int negation, int yes, int no) {
        if (anyWatched(boundary, negation, yes, no)) {
            return fixed(Jumps.negative(sign, boundary, negation), yes, no);
        }
        return sign < 0;
    }

    public static boolean positive(int sign, int boundary, int negation, int yes, int no) {
        if (anyWatched(boundary, negation, yes, no)) {
            return fixed(Jumps.positive(sign, boundary, negation), yes, no);
        }
        return sign > 0;
    }

    public static boolean zero(int value, int negation, int yes, int no) {
        return anyWatched(negation, yes, no) ? fixed(Jumps.zero(value, negation), yes, no) : value == 0;
    }

    public static boolean same(Object left, Object right, int negation, int yes, int no) {
        return anyWatched(negation, yes, no) ? watchedSame(left, right, negation, yes, no) : left == right;
    }

    public static boolean isNull(Object value, int negation, int yes, int no) {
        return anyWatched(negation, yes, no) ? fixed(Jumps.isNull(value, negation), yes, no) : value == null;
    }

    private static boolean anyWatched(int first, int second, int third) {
        return WATCHED[first] | WATCHED[second] | WATCHED[third];
    }

    private static boolean anyWatched(int first, int second, int third, int fourth) {
        return WATCHED[first] | WATCHED[second] | WATCHED[third] | WATCHED[fourth];
    }

    private static boolean watchedLess(int left, int right, int boundary, int negation, int yes, int no) {
        return fixed(Jumps.less(left, right, boundary, negation), left, right, yes, no);
    }

    private static boolean watchedGreater(int left, int right, int boundary, int negation, int yes, int no) {
        return fixed(Jumps.greater(left, right, boundary, negation), left, right, yes, no);
    }

    private static boolean watchedEqual(long left, long right, int negation, int yes, int no) {
        return fixed(Jumps.equal(left, right, negation), left, right, yes, no);
    }

    private static boolean watchedSame(Object left, Object right, int negation, int yes, int no) {
        return fixed(Jumps.same(left, right, negation), yes, no);
    }

    private static boolean fixed(boolean condition, int yes, int no) {
        return (condition | fires(yes, !condition)) & !fires(no, condition);
    }

    private static boolean fixed(boolean condition, long left, long right, int yes, int no) {
        return (condition | fires(yes, !condition, left, right)) & !fires(no, condition, left, right);
    }
}
