package caseharden.sketch;

import java.util.Arrays;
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
        site = Arrays.stream(frames)
                .filter(it -> !Observers.isJdk(it.getClassName()))
                // The schemata leave each division to the runtime.
                .filter(it -> !it.getClassName().startsWith("caseharden.runtime."))
                .map(it -> it.getClassName() + "." + it.getMethodName() + "(" + it.getFileName() + ":"
                        + it.getLineNumber() + ")")
                .findFirst()
                .orElse("");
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
}
