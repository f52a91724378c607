package caseharden.protocol;

import static caseharden.protocol.JsonObjects.object;

import java.util.Map;

/** The literals of a sketch, to and from the form in which they travel. */
public final class Literals {
    private Literals() {}

    /** Whether a value is a boxed primitive, or a string that Unicode can carry. */
    public static boolean isLiteral(Object value) {
        if (value instanceof String) {
            String text = (String) value;
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                if (Character.isHighSurrogate(c)
                        && i + 1 < text.length()
                        && Character.isLowSurrogate(text.charAt(i + 1))) {
                    i++;
                } else if (Character.isSurrogate(c)) {
                    return false;
                }
            }
            return true;
        }
        return value instanceof Boolean
                || value instanceof Character
                || value instanceof Integer
                || value instanceof Long
                || value instanceof Double
                || value instanceof Float
                || value instanceof Short
                || value instanceof Byte;
    }

    public static Object encode(Object value) {
        if (value == null) {
            return "null";
        }
        if (value instanceof Character) {
            return object("char", (long) (Character) value);
        }
        if (value instanceof Float || value instanceof Double) {
            // As text, since JSON has no NaN, and a float must keep its own shortest digits.
            return object(value instanceof Float ? "float" : "double", value.toString());
        }
        if (value instanceof Number) {
            String kind = value instanceof Integer
                    ? "int"
                    : value instanceof Long ? "long" : value instanceof Short ? "short" : "byte";
            return object(kind, ((Number) value).longValue());
        }
        return object(value instanceof Boolean ? "boolean" : "string", value);
    }

    /** The value of any literal but a class. */
    public static Object decode(Object json) {
        if (!(json instanceof Map)) {
            return null;
        }
        Map.Entry<?, ?> entry = ((Map<?, ?>) json).entrySet().iterator().next();
        String kind = (String) entry.getKey();
        switch (kind) {
            case "string":
                return ((String) entry.getValue()).intern();
            case "float":
                return Float.valueOf((String) entry.getValue());
            case "double":
                return Double.valueOf((String) entry.getValue());
            default:
                return convert(entry.getValue(), kind);
        }
    }

    /** A number or character as the primitive type of that name. Anything else is returned as it is. */
    public static Object convert(Object value, String type) {
        Object widened = value instanceof Character ? (Object) (int) (Character) value : value;
        if (!(widened instanceof Number)) {
            return value;
        }
        Number number = (Number) widened;
        switch (type) {
            case "byte":
                return number.byteValue();
            case "short":
                return number.shortValue();
            case "char":
                return (char) number.intValue();
            case "int":
                return number.intValue();
            case "long":
                return number.longValue();
            case "float":
                return number.floatValue();
            case "double":
                return number.doubleValue();
            default:
                return value;
        }
    }
}
