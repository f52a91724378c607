package caseharden.runner;

import caseharden.runtime.Fuel;
import java.net.BindException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads what a test threw. Its methods may be the project's code, so none is trusted to return. */
final class Failures {
    private static final int LONGEST_MESSAGE = 500;
    private static final int DEEPEST_CAUSE = 20;

    private Failures() {}

    /** The JSON form of an outcome that carries no detail. */
    static Map<String, Object> outcome(String kind) {
        Map<String, Object> outcome = new LinkedHashMap<>();
        outcome.put("kind", kind);
        return outcome;
    }

    /** @param failure null for a pass */
    static Map<String, Object> outcomeOf(Throwable failure) {
        if (failure == null) {
            return outcome("passed");
        }
        if (isCausedBy(failure, Fuel.Exhausted.class)) {
            return outcome("timed_out");
        }
        if (isCausedBy(failure, OutOfMemoryError.class)) {
            return outcome("out_of_memory");
        }
        Map<String, Object> outcome = outcome("failed");
        outcome.put("exception", failure.getClass().getName());
        outcome.put("message", message(failure));
        return outcome;
    }

    /** Whether another process may be to blame. */
    static boolean smellsOfClash(Throwable failure) {
        return isCausedBy(failure, BindException.class);
    }

    static boolean isBrokenAssumption(Throwable failure) {
        for (Class<?> type = failure.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals("org.opentest4j.TestAbortedException")
                    || type.getName().equals("org.junit.internal.AssumptionViolatedException")) {
                return true;
            }
        }
        return false;
    }

    static String shorten(String text) {
        return text.length() <= LONGEST_MESSAGE ? text : text.substring(0, LONGEST_MESSAGE) + "...";
    }

    private static boolean isCausedBy(Throwable failure, Class<? extends Throwable> type) {
        try {
            Throwable cause = failure;
            for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++) {
                if (type.isInstance(cause)) {
                    return true;
                }
                cause = cause.getCause();
            }
            return false;
        } catch (RuntimeException | Error unreadable) {
            return false;
        }
    }

    private static String message(Throwable failure) {
        try {
            String message = failure.getMessage();
            if (message == null) {
                message = failure.getCause() == null ? "" : failure.getCause().toString();
            }
            return shorten(message);
        } catch (RuntimeException | Error unreadable) {
            return "";
        }
    }
}
