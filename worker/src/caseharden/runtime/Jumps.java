package caseharden.runtime;

import static caseharden.runtime.Switch.WATCHED;
import static caseharden.runtime.Switch.fires;

/**
 * The sites of conditional jumps. Each method evaluates a condition, wrongly if one of the mutants
 * named by its last parameters is on. The rewriter gets the opposite conditions by jumping on false.
 *
 * <p>The public methods are kept tiny so that the JIT inlines them.
 */
public final class Jumps {
    private Jumps() {}

    public static boolean less(int left, int right, int boundary, int negation) {
        if (WATCHED[boundary] | WATCHED[negation]) {
            return watchedLess(left, right, boundary, negation);
        }
        return left < right;
    }

    public static boolean less(long left, long right, int boundary, int negation) {
        if (WATCHED[boundary] | WATCHED[negation]) {
            return watchedLess(left, right, boundary, negation);
        }
        return left < right;
    }

    public static boolean greater(int left, int right, int boundary, int negation) {
        if (WATCHED[boundary] | WATCHED[negation]) {
            return watchedGreater(left, right, boundary, negation);
        }
        return left > right;
    }

    public static boolean greater(long left, long right, int boundary, int negation) {
        if (WATCHED[boundary] | WATCHED[negation]) {
            return watchedGreater(left, right, boundary, negation);
        }
        return left > right;
    }

    public static boolean equal(int left, int right, int negation) {
        return WATCHED[negation] ? watchedEqual(left, right, negation) : left == right;
    }

    public static boolean equal(long left, long right, int negation) {
        return WATCHED[negation] ? watchedEqual(left, right, negation) : left == right;
    }

    /** Tests the result of a floating-point comparison, which says nothing about distance. */
    public static boolean negative(int sign, int boundary, int negation) {
        if (WATCHED[boundary] | WATCHED[negation]) {
            return watchedNegative(sign, boundary, negation);
        }
        return sign < 0;
    }

    /** The counterpart of {@link #negative}. */
    public static boolean positive(int sign, int boundary, int negation) {
        if (WATCHED[boundary] | WATCHED[negation]) {
            return watchedNegative(-sign, boundary, negation);
        }
        return sign > 0;
    }

    /** Tests a boolean, or the result of a floating-point comparison. */
    public static boolean zero(int value, int negation) {
        return WATCHED[negation] ? watched(value == 0, negation) : value == 0;
    }

    public static boolean same(Object left, Object right, int negation) {
        return (left == right) ^ (WATCHED[negation] && fires(negation, true));
    }

    public static boolean isNull(Object value, int negation) {
        return WATCHED[negation] ? watched(value == null, negation) : value == null;
    }

    private static boolean watched(boolean condition, int negation) {
        return condition ^ fires(negation, true);
    }

    private static boolean watchedEqual(long left, long right, int negation) {
        return (left == right) ^ fires(negation, true, left, right);
    }

    private static boolean watchedLess(long left, long right, int boundary, int negation) {
        return (left < right) ^ flips(left, right, boundary, negation);
    }

    private static boolean watchedGreater(long left, long right, int boundary, int negation) {
        return (left > right) ^ flips(left, right, boundary, negation);
    }

    private static boolean flips(long left, long right, int boundary, int negation) {
        boolean onBoundary = left == right;
        return (fires(boundary, onBoundary, left, right) && onBoundary) | fires(negation, true, left, right);
    }

    private static boolean watchedNegative(int sign, int boundary, int negation) {
        boolean onBoundary = sign == 0;
        return (sign < 0) ^ ((fires(boundary, onBoundary) && onBoundary) | fires(negation, true));
    }
}
