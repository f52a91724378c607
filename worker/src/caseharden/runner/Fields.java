package caseharden.runner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Typed access to a parsed JSON object. An absent flag is false and an absent list is empty. */
final class Fields {
    private final Map<?, ?> map;

    Fields(Object parsed) {
        map = (Map<?, ?>) parsed;
    }

    boolean has(String name) {
        return map.get(name) != null;
    }

    boolean flag(String name) {
        return Boolean.TRUE.equals(map.get(name));
    }

    long number(String name) {
        return (Long) map.get(name);
    }

    String text(String name) {
        return (String) map.get(name);
    }

    Fields object(String name) {
        return new Fields(map.get(name));
    }

    List<Long> numbers(String name) {
        return list(name);
    }

    List<String> texts(String name) {
        return list(name);
    }

    List<Fields> objects(String name) {
        List<Fields> objects = new ArrayList<>();
        for (Object item : list(name)) {
            objects.add(new Fields(item));
        }
        return objects;
    }

    @SuppressWarnings("unchecked")
    Map<String, String> textMap(String name) {
        return (Map<String, String>) map.get(name);
    }

    @SuppressWarnings("unchecked")
    private <T> List<T> list(String name) {
        return has(name) ? (List<T>) map.get(name) : Collections.<T>emptyList();
    }
}
