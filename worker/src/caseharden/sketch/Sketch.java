package caseharden.sketch;

import static caseharden.protocol.JsonObjects.object;

import caseharden.protocol.Literals;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A sketch linked against one class loader, ready to be interpreted any number of times. */
final class Sketch {
    /** One step. Whatever the user's code throws arrives wrapped, as reflection delivers it. */
    private interface Step {
        Object run(Object host, Object[] inputs) throws ReflectiveOperationException;
    }

    /** What one run left behind. */
    static final class Run {
        final Object host;
        final Object[] values;
        /** The step that threw, or -1. */
        int thrownAt = -1;

        Throwable thrown;

        private Run(Object host, int steps) {
            this.host = host;
            this.values = new Object[steps];
        }

        /** Of a run in which no step but the last threw. */
        Object ending() {
            if (thrown == null) {
                return "returned";
            }
            Origin origin = new Origin(thrown);
            Map<String, Object> how = object("class", thrown.getClass().getName(), "thrower", origin.thrower);
            how.putAll(object("site", origin.site, "by_jvm", origin.byJvm));
            return object("threw", how);
        }
    }

    private final Step[] steps;
    private final int[][] inputs;

    /** Each step arrives as a list of its kind, one detail and its inputs. */
    Sketch(List<?> json, Members members) throws ReflectiveOperationException {
        steps = new Step[json.size()];
        inputs = new int[json.size()][];
        for (int i = 0; i < steps.length; i++) {
            List<?> step = (List<?>) json.get(i);
            steps[i] = link((String) step.get(0), step.get(1), members);
            inputs[i] = numbers(step.get(2));
        }
    }

    static int[] numbers(Object json) {
        List<?> list = (List<?>) json;
        int[] numbers = new int[list.size()];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = ((Number) list.get(i)).intValue();
        }
        return numbers;
    }

    int size() {
        return steps.length;
    }

    /** Runs the first {@code count} steps, or until one throws. */
    Run run(Object host, int count) {
        return run(host, count, () -> {});
    }

    Run run(Object host, int count, Runnable beforeTheLast) {
        Run run = new Run(host, steps.length);
        for (int i = 0; i < count && run.thrown == null; i++) {
            Object[] values = new Object[inputs[i].length];
            for (int k = 0; k < values.length; k++) {
                values[k] = run.values[inputs[i][k]];
            }
            if (i == count - 1) {
                beforeTheLast.run();
            }
            try {
                run.values[i] = steps[i].run(host, values);
            } catch (InvocationTargetException e) {
                run.thrown = e.getCause();
                run.thrownAt = i;
            } catch (ReflectiveOperationException | RuntimeException | Error e) {
                // A null receiver, a failed cast or a failed initialiser, as the compiled test would meet it.
                run.thrown = new Misstep(e);
                run.thrownAt = i;
            }
        }
        return run;
    }

    boolean endsInException(Run run) {
        return run.thrownAt == size() - 1 && !(run.thrown instanceof Misstep || run.thrown instanceof AssertionError);
    }

    /** A step that failed before the code under test was entered. */
    static final class Misstep extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Misstep(Throwable cause) {
            super(null, cause, false, false);
        }
    }

    private static Step link(String kind, Object detail, Members members) throws ReflectiveOperationException {
        switch (kind) {
            case "value":
                Object type = detail instanceof Map ? ((Map<?, ?>) detail).get("class") : null;
                Object value = type != null ? members.shape((String) type).raw : Literals.decode(detail);
                return (host, in) -> value;
            case "host":
                Class<?> holder = members.shape((String) detail).raw;
                return (host, in) -> instanceOf(holder, host);
            case "new":
                Constructor<?> constructor = (Constructor<?>) members.member((String) detail);
                return (host, in) -> constructor.newInstance(in);
            case "call":
                Method method = (Method) members.member((String) detail);
                if (Modifier.isStatic(method.getModifiers())) {
                    return (host, in) -> method.invoke(null, in);
                }
                return (host, in) -> call(method, in[0], Arrays.copyOfRange(in, 1, in.length));
            case "verbatim":
                Method verbatim = (Method) members.member((String) detail);
                return (host, in) -> verbatim.invoke(instanceOf(verbatim.getDeclaringClass(), host), in);
            case "read":
                Field read = (Field) members.member((String) detail);
                return (host, in) -> read.get(in.length == 0 ? null : in[0]);
            case "write":
                Field written = (Field) members.member((String) detail);
                return (host, in) -> {
                    written.set(in.length == 1 ? null : in[0], in[in.length - 1]);
                    return null;
                };
            case "array":
                Class<?> component = members.shape((String) detail).raw.getComponentType();
                return (host, in) -> {
                    Object array = Array.newInstance(component, in.length);
                    for (int i = 0; i < in.length; i++) {
                        Array.set(array, i, in[i]);
                    }
                    return array;
                };
            case "cast":
                Class<?> target = members.shape((String) detail).raw;
                if (target.isPrimitive()) {
                    return (host, in) -> Literals.convert(Objects.requireNonNull(in[0]), target.getName());
                }
                return (host, in) -> target.cast(in[0]);
            case "lambda":
                Class<?> shape = members.shape((String) ((List<?>) detail).get(0)).raw;
                int arity = ((Number) ((List<?>) detail).get(1)).intValue();
                return (host, in) -> lambda(shape, arity, in);
            default:
                throw new IllegalArgumentException("unknown step " + kind);
        }
    }

    /** It gives its input or, with none, its first argument. */
    private static Object lambda(Class<?> type, int arity, Object[] inputs) {
        MethodHandle body = inputs.length == 0 && arity > 0
                ? MethodHandles.identity(Object.class)
                : MethodHandles.constant(Object.class, inputs.length == 0 ? null : inputs[0]);
        int taken = body.type().parameterCount();
        List<Class<?>> ignored = Collections.nCopies(arity - taken, Object.class);
        return MethodHandleProxies.asInterfaceInstance(type, MethodHandles.dropArguments(body, taken, ignored));
    }

    private static Object call(Method method, Object receiver, Object[] arguments) throws ReflectiveOperationException {
        if (Modifier.isPublic(method.getDeclaringClass().getModifiers())
                || !Observers.isJdk(method.getDeclaringClass())) {
            return method.invoke(receiver, arguments);
        }
        // As with StringBuilder.length(): the declaring class is hidden, and the public subclass has a bridge.
        return receiver.getClass()
                .getMethod(method.getName(), method.getParameterTypes())
                .invoke(receiver, arguments);
    }

    /** The host itself or, in a nested test, the enclosing instance of the given class. */
    static Object instanceOf(Class<?> type, Object host) throws ReflectiveOperationException {
        if (type.isInstance(host)) {
            return host;
        }
        for (Class<?> level = host.getClass(); level != null; level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (field.isSynthetic() && field.getName().startsWith("this$")) {
                    return instanceOf(type, Members.open(field).get(host));
                }
            }
        }
        throw new NoSuchFieldException("no enclosing " + type.getName());
    }
}
