package caseharden.guard;

import java.lang.reflect.Field;

/** What the guard has to know and the JDK does not tell: a few private fields, and who is calling. */
final class Insides {
    private Insides() {}

    /** The patcher has made sure that it is there. */
    static Object field(Class<?> type, String name, Object holder) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(holder);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    /** @param methods each the start of a qualified name, such as {@code java.net.URL.} */
    static boolean isCalledFrom(String... methods) {
        for (StackTraceElement call : new Throwable().getStackTrace()) {
            String name = call.getClassName() + "." + call.getMethodName();
            for (String method : methods) {
                if (name.startsWith(method)) {
                    return true;
                }
            }
        }
        return false;
    }
}
