package caseharden.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Reads the part of {@code @CsvSource} on which every version of Jupiter agrees. */
final class CsvRows {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)");

    private CsvRows() {}

    /** Null where the annotation asks for more than rows and a delimiter, or a row is in doubt. */
    static List<Object[]> parse(Annotation source) {
        for (Method attribute : source.annotationType().getDeclaredMethods()) {
            String name = attribute.getName();
            if (!name.equals("value")
                    && !name.equals("delimiter")
                    && !Objects.deepEquals(attribute.getDefaultValue(), Annotations.attribute(source, name))) {
                return null;
            }
        }
        char delimiter = (Character) Annotations.attribute(source, "delimiter");
        List<Object[]> rows = new ArrayList<>();
        for (String line : (String[]) Annotations.attribute(source, "value")) {
            Object[] row = split(line, delimiter == 0 ? ',' : delimiter);
            if (row == null) {
                return null;
            }
            rows.add(row);
        }
        return rows;
    }

    static Object convert(String text, Class<?> type) throws Rows.Unsupported {
        try {
            if (type == Boolean.class && (text.equals("true") || text.equals("false"))) {
                return Boolean.valueOf(text);
            } else if (type == Character.class && text.length() == 1) {
                return text.charAt(0);
            } else if (type == Integer.class && WHOLE_NUMBER.matcher(text).matches()) {
                return Integer.valueOf(text);
            } else if (type == Long.class && WHOLE_NUMBER.matcher(text).matches()) {
                return Long.valueOf(text);
            } else if (type == Double.class) {
                return Double.valueOf(text);
            } else if (type == BigDecimal.class) {
                return new BigDecimal(text);
            }
        } catch (NumberFormatException forJupiterToRead) {
            throw new Rows.Unsupported();
        }
        for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
            if (((Enum<?>) constant).name().equals(text)) {
                return constant;
            }
        }
        throw new Rows.Unsupported();
    }

    /** An empty column is null, and one in single quotes is what they enclose. */
    private static Object[] split(String line, char delimiter) {
        if (delimiter <= ' ' || line.trim().isEmpty() || line.trim().startsWith("#") || !isPlainText(line)) {
            return null;
        }
        List<Object> columns = new ArrayList<>();
        boolean quoted = false;
        for (int start = 0, end = 0; end <= line.length(); end++) {
            if (end < line.length() && (quoted || line.charAt(end) != delimiter)) {
                quoted ^= line.charAt(end) == '\'';
                continue;
            }
            String column = line.substring(start, end).trim();
            int quote = column.indexOf('\'');
            if (quote < 0) {
                columns.add(column.isEmpty() ? null : column);
            } else if (quote == 0 && column.indexOf('\'', 1) == column.length() - 1) {
                columns.add(column.substring(1, column.length() - 1));
            } else {
                return null;
            }
            start = end + 1;
        }
        return columns.toArray();
    }

    /** Versions differ in what they trim, and in where they end a row. */
    private static boolean isPlainText(String line) {
        for (char c : line.toCharArray()) {
            if (c < ' ' || (c != ' ' && Character.isWhitespace(c))) {
                return false;
            }
        }
        return true;
    }
}
