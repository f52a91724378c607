package caseharden.protocol;

import java.util.Arrays;
import java.util.Map;

/**
 * JSON as maps, lists, strings, longs, doubles, booleans and null.
 *
 * <p>A worker shares its JVM with the project's libraries, so it brings none of its own.
 */
public final class Json {
    private Json() {}

    public static Object parse(String text) {
        return new JsonParser(text).document();
    }

    /**
     * Writes one line of ASCII. Arrays of ints, longs and objects become lists. JSON that Rust will
     * read has no room for two things: a number that is not finite becomes null, and half a
     * surrogate pair becomes U+FFFD.
     */
    public static String write(Object value) {
        StringBuilder out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    static void write(Object value, StringBuilder out) {
        if (value instanceof CharSequence || value instanceof Character) {
            writeString(value.toString(), out);
        } else if (value instanceof Double || value instanceof Float) {
            double number = ((Number) value).doubleValue();
            out.append(Double.isFinite(number) ? Double.toString(number) : "null");
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof Map) {
            writeMap((Map<?, ?>) value, out);
        } else if (value instanceof Iterable) {
            writeList((Iterable<?>) value, out);
        } else if (value instanceof Object[]) {
            writeList(Arrays.asList((Object[]) value), out);
        } else if (value instanceof int[]) {
            out.append(Arrays.toString((int[]) value));
        } else if (value instanceof long[]) {
            out.append(Arrays.toString((long[]) value));
        } else {
            throw new IllegalArgumentException("No JSON form for " + value.getClass().getName());
        }
    }

    private static void writeMap(Map<?, ?> map, StringBuilder out) {
        out.append('{');
        String separator = "";
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            out.append(separator);
            writeString(String.valueOf(entry.getKey()), out);
            out.append(':');
            write(entry.getValue(), out);
            separator = ",";
        }
        out.append('}');
    }

    private static void writeList(Iterable<?> items, StringBuilder out) {
        out.append('[');
        String separator = "";
        for (Object item : items) {
            out.append(separator);
            write(item, out);
            separator = ",";
        }
        out.append(']');
    }

    private static void writeString(String text, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                out.append('\\').append(c);
            } else if (c >= ' ' && c <= '~') {
                out.append(c);
            } else if (i + 1 < text.length() && Character.isSurrogatePair(c, text.charAt(i + 1))) {
                writeEscape(c, out);
                writeEscape(text.charAt(++i), out);
            } else {
                writeEscape(Character.isSurrogate(c) ? (char) 0xFFFD : c, out);
            }
        }
        out.append('"');
    }

    private static void writeEscape(char c, StringBuilder out) {
        out.append('\\').append('u');
        for (int shift = 12; shift >= 0; shift -= 4) {
            out.append(Character.forDigit((c >> shift) & 15, 16));
        }
    }
}
