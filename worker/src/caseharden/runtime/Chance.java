package caseharden.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Notes who draws random numbers that no seed fixes. Only the patched JDK of a stability run calls it. */
public final class Chance {
    /** Reading a stack is slow, and a test that draws this often has been found out by then. */
    private static final int MOST_LOOKS = 5000;

    private static final String[] JDK_PACKAGES = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    private static final Set<List<Object>> DRAWS = new LinkedHashSet<>();
    private static volatile int looksLeft;

    private Chance() {}

    public static void drawn(boolean isUnseeded) {
        if (isUnseeded && looksLeft > 0) {
            note(new Throwable().getStackTrace());
        }
    }

    /**
     * The draws since the last call. Each is the class that asked, the JDK's method that it called, and whether some
     * class was being initialised.
     */
    public static synchronized List<Object> take() {
        List<Object> taken = new ArrayList<>(DRAWS);
        DRAWS.clear();
        looksLeft = MOST_LOOKS;
        return taken;
    }

    private static synchronized void note(StackTraceElement[] stack) {
        looksLeft--;
        boolean isInitialising = false;
        for (StackTraceElement frame : stack) {
            isInitialising |= frame.getMethodName().equals("<clinit>");
        }
        for (int at = 1; at < stack.length; at++) {
            if (!isJdk(stack[at].getClassName())) {
                String called = stack[at - 1].getClassName() + "." + stack[at - 1].getMethodName();
                DRAWS.add(Arrays.asList(stack[at].getClassName(), called, isInitialising));
                return;
            }
        }
    }

    private static boolean isJdk(String className) {
        for (String prefix : JDK_PACKAGES) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
