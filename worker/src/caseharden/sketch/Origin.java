package caseharden.sketch;

import java.util.regex.Pattern;

/** Where an exception came from, which tells a {@code throw} in the user's code from a crash. */
final class Origin {
    private static final Pattern JVM_WORDING = Pattern.compile("Cannot (invoke|read|load|store|assign|enter|throw) ");

    /** The class that made it; for {@code Objects.requireNonNull}, the class that asked. */
    final String thrower;
    /** The JVM raised it on an instruction: a null reference, a bad index or cast, a division by zero. */
    final boolean byJvm;

    final boolean inJdk;
    /** The innermost frame outside the JDK, as a stack trace writes it. */
    final String site;

    Origin(Throwable thrown) {
        StackTraceElement[] frames = thrown.getStackTrace();
        boolean required = frames.length > 1
                && frames[0].getClassName().equals("java.util.Objects")
                && frames[0].getMethodName().equals("requireNonNull");
        thrower = frames.length == 0 ? "" : frames[required ? 1 : 0].getClassName();
        inJdk = Observers.isJdk(thrower);
        site = siteIn(frames);
        String message = thrown.getMessage();
        Class<?> type = thrown.getClass();
        byJvm = type == NullPointerException.class
                        && !required
                        && (message == null || JVM_WORDING.matcher(message).lookingAt())
                || type == ArithmeticException.class && "/ by zero".equals(message)
                || type == ArrayIndexOutOfBoundsException.class
                || type == ClassCastException.class
                || type == ArrayStoreException.class
                || type == NegativeArraySizeException.class;
    }

    private static String siteIn(StackTraceElement[] frames) {
        for (StackTraceElement it : frames) {
            // The schemata leave each division to the runtime.
            if (!Observers.isJdk(it.getClassName()) && !it.getClassName().startsWith("caseharden.runtime.")) {
                return it.getClassName() + "." + it.getMethodName() + "(" + it.getFileName() + ":" + it.getLineNumber()
                        + ")";
            }
        }
        return "";
    }
}
