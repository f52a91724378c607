package caseharden.sketch;

import static caseharden.protocol.JsonObjects.object;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Counts the calls on a mock that one {@code verify} would count. */
final class Interaction extends Access {
    /** What one argument must be. */
    static final class Argument {
        /** The parameter's type; null in a wildcard that takes even null. */
        private final Class<?> type;

        private final boolean isWildcard;
        /** The step that holds it, or -1. */
        private final int step;
        /** Plain, or a list of plain values. */
        private final Object value;

        private Argument(Class<?> type, boolean isWildcard, int step, Object value) {
            this.type = type;
            this.isWildcard = isWildcard;
            this.step = step;
            this.value = value;
        }

        static Argument any(Class<?> type) {
            return new Argument(type, true, -1, null);
        }

        static Argument equalTo(Object value, Class<?> type) {
            return new Argument(type, false, -1, value);
        }

        static Argument heldBy(int step, Class<?> type) {
            return new Argument(type, false, step, null);
        }

        private boolean matches(Object actual, Sketch.Run run) {
            if (isWildcard) {
                return type == null || type.isPrimitive() || type.isInstance(actual);
            }
            if (step >= 0) {
                return Objects.deepEquals(run.values[step], actual);
            }
            return Objects.equals(value, value instanceof List ? Values.elements(actual) : actual);
        }

        private Object toJson() {
            if (isWildcard) {
                return object("any", type == null ? null : type.getTypeName());
            }
            Object expected = step >= 0 ? object("same", step) : Values.toJson(value);
            return object("equal", object("expected", expected, "type", type.getTypeName()));
        }
    }

    private final Mocks mocks;
    /** Null for every call, whatever its method. */
    private final Method method;

    private final List<Argument> arguments;

    Interaction(Mocks mocks, Method method, List<Argument> arguments) {
        this.mocks = mocks;
        this.method = method;
        this.arguments = arguments;
    }

    @Override
    Object apply(Object mock, Sketch.Run run) throws ReflectiveOperationException {
        int count = 0;
        for (Mocks.Call call : mocks.callsOn(mock)) {
            count += method == null || matches(call, run) ? 1 : 0;
        }
        return count;
    }

    private boolean matches(Mocks.Call call, Sketch.Run run) {
        if (!call.method.getName().equals(method.getName())
                || !Arrays.equals(call.method.getParameterTypes(), method.getParameterTypes())
                || call.arguments.length != arguments.size()) {
            return false;
        }
        for (int i = 0; i < call.arguments.length; i++) {
            if (!arguments.get(i).matches(call.arguments[i], run)) {
                return false;
            }
        }
        return true;
    }

    /** The values that a test would spell out. */
    List<Object> values() {
        List<Object> values = new ArrayList<>();
        arguments.stream().filter(it -> it.value != null).forEach(it -> values.add(it.value));
        return values;
    }

    @Override
    Object toJson() {
        List<Object> written = new ArrayList<>();
        arguments.forEach(argument -> written.add(argument.toJson()));
        return object(
                "interaction",
                object(
                        "method",
                        method == null ? null : method.getName(),
                        "arguments",
                        written,
                        "answers",
                        method != null && method.getReturnType() != void.class,
                        "throws",
                        method == null ? new ArrayList<Object>() : checkedExceptions(method)));
    }
}
