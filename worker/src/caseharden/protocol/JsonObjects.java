package caseharden.protocol;

import java.util.LinkedHashMap;
import java.util.Map;

/** Builds JSON objects. */
public final class JsonObjects {
    private JsonObjects() {}

    /** An object from alternating names and values. */
    public static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return object;
    }
}
