package caseharden.runner;

import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.BaseStream;

/** The arguments of a Jupiter parameterised test, where its source is simple enough to do without Jupiter. */
final class Rows {
    private static final String SOURCES = "org.junit.jupiter.params.provider.";
    private static final String[] VALUE_ATTRIBUTES = {
        "shorts", "bytes", "ints", "longs", "floats", "doubles", "chars", "booleans", "strings", "classes"
    };

    /** A row that only Jupiter can make into arguments. */
    static final class Unsupported extends Exception {
        private static final long serialVersionUID = 1L;

        Unsupported() {
            super(null, null, false, false);
        }
    }

    private final Class<?>[] parameters;
    /** Exactly one of these two is null. */
    private final Method factory;

    private final List<?> constants;

    private Rows(Method test, Method factory, List<?> constants) {
        parameters = test.getParameterTypes();
        this.factory = factory;
        this.constants = constants;
    }

    /** Null for a source that needs Jupiter. */
    static Rows of(PlainClass owner, Method test, Annotation source) {
        for (Parameter parameter : test.getParameters()) {
            if (!Annotations.significant(parameter).isEmpty()
                    || parameter.getType().getName().startsWith("org.junit.")) {
                return null;
            }
        }
        String kind = source.annotationType().getName();
        if (kind.equals(SOURCES + "MethodSource")) {
            Method factory = factory(owner, test, (String[]) Annotations.attribute(source, "value"));
            return factory == null ? null : new Rows(test, factory, null);
        }
        List<?> constants = null;
        if (kind.equals(SOURCES + "ValueSource")) {
            constants = values(source);
        } else if (kind.equals(SOURCES + "CsvSource")) {
            constants = CsvRows.parse(source);
        }
        return constants == null ? null : new Rows(test, null, constants);
    }

    /** Calls the factory anew, since rows may share objects that a test changes. */
    Iterator<?> open() throws Throwable {
        if (factory == null) {
            return constants.iterator();
        }
        Object rows;
        try {
            rows = factory.invoke(null);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
        if (rows instanceof BaseStream) {
            return ((BaseStream<?, ?>) rows).iterator();
        }
        if (rows instanceof Iterable) {
            return ((Iterable<?>) rows).iterator();
        }
        if (rows instanceof Object[]) {
            return Arrays.asList((Object[]) rows).iterator();
        }
        throw new Unsupported();
    }

    /** Makes one item of {@link #open} into the test's arguments. */
    Object[] arguments(Object row) throws Unsupported, ReflectiveOperationException {
        Object[] given = unpack(row);
        if (given.length < parameters.length) {
            throw new Unsupported();
        }
        Object[] arguments = new Object[parameters.length];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = convert(given[i], parameters[i]);
        }
        return arguments;
    }

    private Object[] unpack(Object row) throws Unsupported, ReflectiveOperationException {
        Class<?> arguments = row == null ? null : junitInterface(row, SOURCES + "Arguments");
        if (arguments != null) {
            return (Object[]) arguments.getMethod("get").invoke(row);
        }
        // Whether an array is the row or its one argument has changed between versions of Jupiter.
        if (row instanceof Object[] && parameters.length == 1 && parameters[0].isInstance(row)) {
            throw new Unsupported();
        }
        return row instanceof Object[] ? (Object[]) row : new Object[] {row};
    }

    private static Object convert(Object value, Class<?> type) throws Unsupported {
        if (value == null) {
            if (type.isPrimitive()) {
                throw new Unsupported();
            }
            return null;
        }
        // Jupiter unwraps the first kind, and closes the second after the test.
        if (junitInterface(value, "org.junit.jupiter.api.Named") != null || value instanceof AutoCloseable) {
            throw new Unsupported();
        }
        Class<?> boxed = type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
        boolean widens = value instanceof Integer && (type == long.class || type == double.class);
        if (boxed.isInstance(value) || widens) {
            return value;
        }
        if (value instanceof String) {
            return CsvRows.convert((String) value, boxed);
        }
        throw new Unsupported();
    }

    private static Class<?> junitInterface(Object value, String name) {
        for (Class<?> implemented : value.getClass().getInterfaces()) {
            if (implemented.getName().equals(name)) {
                return implemented;
            }
        }
        return null;
    }

    private static Method factory(PlainClass owner, Method test, String[] names) {
        if (names.length > 1) {
            return null;
        }
        Method found = null;
        for (Method method : owner.methodsNamed(names.length == 0 || names[0].isEmpty() ? test.getName() : names[0])) {
            if (!method.equals(test)) {
                if (found != null) {
                    return null;
                }
                found = method;
            }
        }
        if (found == null || found.getParameterCount() != 0 || !Modifier.isStatic(found.getModifiers())) {
            return null;
        }
        found.setAccessible(true);
        return found;
    }

    private static List<Object> values(Annotation source) {
        List<Object> values = new ArrayList<>();
        for (String attribute : VALUE_ATTRIBUTES) {
            Object array = Annotations.attribute(source, attribute);
            for (int i = 0; array != null && i < Array.getLength(array); i++) {
                values.add(Array.get(array, i));
            }
        }
        return values;
    }
}
