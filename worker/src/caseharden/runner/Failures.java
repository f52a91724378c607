package caseharden.runner;

import caseharden.runtime.Fuel;
import java.net.BindException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads what a test threw. Its methods may be the project's code, so none is trusted to return. */
final class Failures {
    private static final int LONGEST_MESSAGE = 500;
    private static final int DEEPEST_CAUSE = 20;
    private static final int MOST_CALLS = 4;
    /** Spring goes on with the whole configuration, and leaves the reason to the causes. */
    private static final String CONTEXT_FAILS = "Failed to load ApplicationContext";

    private Failures() {}

    /** The innermost few calls that were made in these classes. */
    static List<String> trace(Throwable failure, Set<String> classes) {
        List<String> calls = new ArrayList<>();
        try {
            for (StackTraceElement call : failure == null ? new StackTraceElement[0] : failure.getStackTrace()) {
                if (calls.size() < MOST_CALLS && classes.contains(call.getClassName())) {
                    String place = call.getFileName() + ":" + call.getLineNumber();
                    calls.add(call.getClassName() + "." + call.getMethodName() + "(" + place + ")");
                }
            }
        } catch (RuntimeException | Error unreadable) {
            // The failure is shown without them.
        }
        return calls;
    }

    /** Whether the test gave up by a clock of its own, as a busy machine can make it do. */
    static boolean isOwnTimeout(Throwable failure) {
        String type = failure == null ? "" : failure.getClass().getName();
        String text = failure == null ? "" : (type + " " + message(failure)).toLowerCase(Locale.ROOT);
        return text.contains("timeout") || text.contains("timedout") || text.contains("timed out");
    }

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
                    || type.getName().equals("org.testng.SkipException")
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

    private static Throwable rootCauseOf(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause.getCause() != null && depth < DEEPEST_CAUSE; depth++) {
            cause = cause.getCause();
        }
        return cause;
    }

    private static String message(Throwable failure) {
        try {
            String message = failure.getMessage();
            if (message == null) {
                message = failure.getCause() == null ? "" : failure.getCause().toString();
            }
            return shorten(message.startsWith(CONTEXT_FAILS) ? CONTEXT_FAILS + ": " + rootCauseOf(failure) : message);
        } catch (RuntimeException | Error unreadable) {
            return "";
        }
    }
}
