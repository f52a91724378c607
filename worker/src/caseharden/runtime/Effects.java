package caseharden.runtime;

import static caseharden.runtime.Switch.WATCHED;
import static caseharden.runtime.Switch.fires;

/**
 * The sites of returns and calls.
 *
 * <p>A primitive passes through its site. For a reference or a call the site only gives the answer,
 * and the rewritten method branches on it: a cast back from Object could name a type that the
 * method may not access, and a call made from here would see another caller.
 */
public final class Effects {
    private Effects() {}

    public static int returnTrue(int value, int no) {
        return WATCHED[no] && fires(no, value != 1) ? 1 : value;
    }

    /** Also serves for false. */
    public static int returnZero(int value, int no) {
        return WATCHED[no] && fires(no, value != 0) ? 0 : value;
    }

    public static long returnZero(long value, int no) {
        return WATCHED[no] && fires(no, value != 0) ? 0 : value;
    }

    public static float returnZero(float value, int no) {
        return WATCHED[no] && fires(no, Float.floatToRawIntBits(value) != 0) ? 0 : value;
    }

    public static double returnZero(double value, int no) {
        return WATCHED[no] && fires(no, Double.doubleToRawLongBits(value) != 0) ? 0 : value;
    }

    public static boolean replacesWithNull(Object value, int no) {
        return WATCHED[no] && fires(no, value != null);
    }

    public static boolean replacesWithTrue(Object value, int no) {
        return WATCHED[no] && fires(no, value != Boolean.TRUE);
    }

    public static boolean replacesWithFalse(Object value, int no) {
        return WATCHED[no] && fires(no, value != Boolean.FALSE);
    }

    /**
     * For a removed call, a swapped switch, a replaced body or an "empty" result. All always count
     * as infecting: even a list that is empty already differs from its replacement in identity and
     * in what may be done to it.
     */
    public static boolean isOn(int no) {
        return WATCHED[no] && fires(no, true);
    }
}
