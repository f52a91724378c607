package caseharden.sketch;

import static caseharden.protocol.JsonObjects.object;

import caseharden.protocol.Literals;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** The values that a test can write down and compare against. */
final class Values {
    /** Stands for any object that is not plain. All that can be said of it is that it is there. */
    static final Object PRESENT = new Object();

    private static final int MOST_ELEMENTS = 8;

    private Values() {}

    static boolean isPlain(Object value) {
        if (value instanceof Enum) {
            return isNameable(((Enum<?>) value).getDeclaringClass());
        }
        if (value instanceof Class) {
            return isNameable((Class<?>) value);
        }
        return value == null
                || Literals.isLiteral(value)
                || value.getClass() == BigDecimal.class
                || value.getClass() == BigInteger.class;
    }

    static boolean isNameable(Class<?> type) {
        if (type.isArray()) {
            return isNameable(type.getComponentType());
        }
        boolean visible = Observers.isJdk(type)
                ? Modifier.isPublic(type.getModifiers())
                : !Modifier.isPrivate(type.getModifiers());
        return visible && !type.isSynthetic() && type.getCanonicalName() != null;
    }

    /** The value itself if it is plain. */
    static Object describe(Object value) {
        return isPlain(value) ? value : PRESENT;
    }

    /** A copy of a short list or array of plain values, or null. */
    static List<Object> elements(Object value) {
        boolean array = value != null && value.getClass().isArray();
        if (!array && !(value instanceof List)) {
            return null;
        }
        int size = array ? Array.getLength(value) : ((List<?>) value).size();
        List<Object> copy = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            Object element = array ? Array.get(value, i) : ((List<?>) value).get(i);
            if (size > MOST_ELEMENTS || !isPlain(element)) {
                return null;
            }
            copy.add(element);
        }
        return copy;
    }

    static Object toJson(Object value) {
        if (value == PRESENT) {
            return "present";
        }
        if (value instanceof List) {
            List<Object> elements = new ArrayList<>();
            for (Object element : (List<?>) value) {
                elements.add(toJson(element));
            }
            return object("elements", elements);
        }
        if (value instanceof Enum) {
            Enum<?> constant = (Enum<?>) value;
            return object(
                    "constant", object("type", constant.getDeclaringClass().getName(), "name", constant.name()));
        }
        if (value instanceof BigDecimal || value instanceof BigInteger) {
            return object("number", object("type", value.getClass().getName(), "text", value.toString()));
        }
        return object(
                "literal",
                value instanceof Class ? object("class", ((Class<?>) value).getTypeName()) : Literals.encode(value));
    }
}
