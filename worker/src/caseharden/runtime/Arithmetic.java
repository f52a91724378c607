package caseharden.runtime;

import static caseharden.runtime.Switch.WATCHED;
import static caseharden.runtime.Switch.fires;

/**
 * The sites of arithmetic. Each method is named after the instruction that it stands in for, and
 * gives that instruction's result unless mutant {@code no} is on.
 */
public final class Arithmetic {
    private Arithmetic() {}

    public static int iadd(int a, int b, int no) {
        return WATCHED[no] ? choose(a + b, a - b, no) : a + b;
    }

    public static int isub(int a, int b, int no) {
        return WATCHED[no] ? choose(a - b, a + b, no) : a - b;
    }

    public static int imul(int a, int b, int no) {
        return WATCHED[no] ? product(a, b, no) : a * b;
    }

    public static int idiv(int a, int b, int no) {
        return WATCHED[no] ? quotient(a, b, no) : a / b;
    }

    public static int irem(int a, int b, int no) {
        return WATCHED[no] ? remainder(a, b, no) : a % b;
    }

    public static int ishl(int a, int b, int no) {
        return WATCHED[no] ? choose(a << b, a >> b, no) : a << b;
    }

    public static int ishr(int a, int b, int no) {
        return WATCHED[no] ? choose(a >> b, a << b, no) : a >> b;
    }

    public static int iushr(int a, int b, int no) {
        return WATCHED[no] ? choose(a >>> b, a << b, no) : a >>> b;
    }

    public static int iand(int a, int b, int no) {
        return WATCHED[no] ? choose(a & b, a | b, no) : a & b;
    }

    public static int ior(int a, int b, int no) {
        return WATCHED[no] ? choose(a | b, a & b, no) : a | b;
    }

    public static int ixor(int a, int b, int no) {
        return WATCHED[no] ? choose(a ^ b, a & b, no) : a ^ b;
    }

    public static int ineg(int a, int no) {
        return WATCHED[no] ? choose(-a, a, no) : -a;
    }

    public static long ladd(long a, long b, int no) {
        return WATCHED[no] ? choose(a + b, a - b, no) : a + b;
    }

    public static long lsub(long a, long b, int no) {
        return WATCHED[no] ? choose(a - b, a + b, no) : a - b;
    }

    public static long lmul(long a, long b, int no) {
        return WATCHED[no] ? product(a, b, no) : a * b;
    }

    public static long ldiv(long a, long b, int no) {
        return WATCHED[no] ? quotient(a, b, no) : a / b;
    }

    public static long lrem(long a, long b, int no) {
        return WATCHED[no] ? remainder(a, b, no) : a % b;
    }

    public static long lshl(long a, int b, int no) {
        return WATCHED[no] ? choose(a << b, a >> b, no) : a << b;
    }

    public static long lshr(long a, int b, int no) {
        return WATCHED[no] ? choose(a >> b, a << b, no) : a >> b;
    }

    public static long lushr(long a, int b, int no) {
        return WATCHED[no] ? choose(a >>> b, a << b, no) : a >>> b;
    }

    public static long land(long a, long b, int no) {
        return WATCHED[no] ? choose(a & b, a | b, no) : a & b;
    }

    public static long lor(long a, long b, int no) {
        return WATCHED[no] ? choose(a | b, a & b, no) : a | b;
    }

    public static long lxor(long a, long b, int no) {
        return WATCHED[no] ? choose(a ^ b, a & b, no) : a ^ b;
    }

    public static long lneg(long a, int no) {
        return WATCHED[no] ? choose(-a, a, no) : -a;
    }

    public static float fadd(float a, float b, int no) {
        return WATCHED[no] ? choose(a + b, a - b, no) : a + b;
    }

    public static float fsub(float a, float b, int no) {
        return WATCHED[no] ? choose(a - b, a + b, no) : a - b;
    }

    public static float fmul(float a, float b, int no) {
        return WATCHED[no] ? choose(a * b, a / b, no) : a * b;
    }

    public static float fdiv(float a, float b, int no) {
        return WATCHED[no] ? choose(a / b, a * b, no) : a / b;
    }

    public static float frem(float a, float b, int no) {
        return WATCHED[no] ? choose(a % b, a * b, no) : a % b;
    }

    public static float fneg(float a, int no) {
        return WATCHED[no] ? choose(-a, a, no) : -a;
    }

    public static double dadd(double a, double b, int no) {
        return WATCHED[no] ? choose(a + b, a - b, no) : a + b;
    }

    public static double dsub(double a, double b, int no) {
        return WATCHED[no] ? choose(a - b, a + b, no) : a - b;
    }

    public static double dmul(double a, double b, int no) {
        return WATCHED[no] ? choose(a * b, a / b, no) : a * b;
    }

    public static double ddiv(double a, double b, int no) {
        return WATCHED[no] ? choose(a / b, a * b, no) : a / b;
    }

    public static double drem(double a, double b, int no) {
        return WATCHED[no] ? choose(a % b, a * b, no) : a % b;
    }

    public static double dneg(double a, int no) {
        return WATCHED[no] ? choose(-a, a, no) : -a;
    }

    // A whole-number division may throw, so only the chosen side of these is evaluated in full.

    private static int product(int a, int b, int no) {
        return fires(no, b == 0 || a * b != a / b) ? a / b : a * b;
    }

    private static int quotient(int a, int b, int no) {
        return fires(no, b == 0 || a / b != a * b) ? a * b : a / b;
    }

    private static int remainder(int a, int b, int no) {
        return fires(no, b == 0 || a % b != a * b) ? a * b : a % b;
    }

    private static long product(long a, long b, int no) {
        return fires(no, b == 0 || a * b != a / b) ? a / b : a * b;
    }

    private static long quotient(long a, long b, int no) {
        return fires(no, b == 0 || a / b != a * b) ? a * b : a / b;
    }

    private static long remainder(long a, long b, int no) {
        return fires(no, b == 0 || a % b != a * b) ? a * b : a % b;
    }

    private static int choose(int original, int mutated, int no) {
        return fires(no, original != mutated) ? mutated : original;
    }

    private static long choose(long original, long mutated, int no) {
        return fires(no, original != mutated) ? mutated : original;
    }

    private static float choose(float original, float mutated, int no) {
        boolean infects = Float.floatToRawIntBits(original) != Float.floatToRawIntBits(mutated);
        return fires(no, infects) ? mutated : original;
    }

    private static double choose(double original, double mutated, int no) {
        boolean infects = Double.doubleToRawLongBits(original) != Double.doubleToRawLongBits(mutated);
        return fires(no, infects) ? mutated : original;
    }
}
