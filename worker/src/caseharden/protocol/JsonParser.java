package caseharden.protocol;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads one JSON document. Its only source is our own Rust process. */
final class JsonParser {
    private final String text;
    private int position;

    JsonParser(String text) {
        this.text = text;
    }

    Object document() {
        Object value = value();
        skipSpace();
        if (position != text.length()) {
            throw malformed();
        }
        return value;
    }

    private Object value() {
        switch (peek()) {
            case '{':
                return object();
            case '[':
                return list();
            case '"':
                return string();
            case 't':
                return word("true", Boolean.TRUE);
            case 'f':
                return word("false", Boolean.FALSE);
            case 'n':
                return word("null", null);
            default:
                return number();
        }
    }

    private Map<String, Object> object() {
        Map<String, Object> map = new LinkedHashMap<>();
        expect('{');
        if (!accept('}')) {
            do {
                String key = string();
                expect(':');
                map.put(key, value());
            } while (accept(','));
            expect('}');
        }
        return map;
    }

    private List<Object> list() {
        List<Object> list = new ArrayList<>();
        expect('[');
        if (!accept(']')) {
            do {
                list.add(value());
            } while (accept(','));
            expect(']');
        }
        return list;
    }

    private String string() {
        expect('"');
        StringBuilder unescaped = null;
        int start = position;
        for (char c = next(); c != '"'; c = next()) {
            if (c == '\\') {
                if (unescaped == null) {
                    unescaped = new StringBuilder();
                }
                unescaped.append(text, start, position - 1).append(escape());
                start = position;
            }
        }
        return unescaped == null
                ? text.substring(start, position - 1)
                : unescaped.append(text, start, position - 1).toString();
    }

    private char escape() {
        char c = next();
        if (c == 'u') {
            position += 4;
            return (char) Integer.parseInt(text.substring(position - 4, position), 16);
        }
        int index = "\"\\/bfnrt".indexOf(c);
        if (index < 0) {
            throw malformed();
        }
        return "\"\\/\b\f\n\r\t".charAt(index);
    }

    private Object number() {
        int start = position;
        boolean whole = true;
        for (; position < text.length(); position++) {
            char c = text.charAt(position);
            if (c == '.' || c == 'e' || c == 'E' || c == '+') {
                whole = false;
            } else if (c != '-' && (c < '0' || c > '9')) {
                break;
            }
        }
        String digits = text.substring(start, position);
        if (!whole) {
            return Double.valueOf(digits);
        }
        // A u64, such as a seed, keeps its bits.
        return digits.startsWith("-") ? Long.parseLong(digits) : Long.parseUnsignedLong(digits);
    }

    private Object word(String word, Object value) {
        if (!text.startsWith(word, position)) {
            throw malformed();
        }
        position += word.length();
        return value;
    }

    private void expect(char c) {
        if (!accept(c)) {
            throw malformed();
        }
    }

    private boolean accept(char c) {
        if (peek() != c) {
            return false;
        }
        position++;
        return true;
    }

    private char peek() {
        skipSpace();
        if (position == text.length()) {
            throw malformed();
        }
        return text.charAt(position);
    }

    private char next() {
        if (position == text.length()) {
            throw malformed();
        }
        return text.charAt(position++);
    }

    private void skipSpace() {
        while (position < text.length() && text.charAt(position) <= ' ') {
            position++;
        }
    }

    private IllegalArgumentException malformed() {
        return new IllegalArgumentException("Malformed JSON at character " + position);
    }
}
