package caseharden.runner;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** All that could change in one static field or bean and the objects near it. Reading it runs none of the project's code. */
final class Imprint {
    private static final int DEEPEST = 3;
    private static final int MOST_PLACES = 64;
    /** Of a larger collection only the size is kept. A larger array is left out. */
    private static final int MOST_ELEMENTS = 32;
    /** A wrapper or a view is not among these, since it may lead into the project's own collections. */
    private static final Set<String> COLLECTIONS = new HashSet<>(Arrays.asList(
            "java.util.ArrayDeque",
            "java.util.ArrayList",
            "java.util.EnumMap",
            "java.util.HashMap",
            "java.util.HashSet",
            "java.util.Hashtable",
            "java.util.IdentityHashMap",
            "java.util.LinkedHashMap",
            "java.util.LinkedHashSet",
            "java.util.LinkedList",
            "java.util.Properties",
            "java.util.RegularEnumSet",
            "java.util.Stack",
            "java.util.TreeMap",
            "java.util.TreeSet",
            "java.util.Vector",
            "java.util.concurrent.ConcurrentHashMap",
            "java.util.concurrent.ConcurrentHashMap$KeySetView",
            "java.util.concurrent.ConcurrentLinkedQueue",
            "java.util.concurrent.ConcurrentSkipListMap",
            "java.util.concurrent.CopyOnWriteArrayList",
            "java.util.concurrent.CopyOnWriteArraySet"));

    final String name;

    /** Null for the imprint of a bean. */
    private final Field staticField;

    private Object bean;
    private final ClassLoader project;
    private final List<Place> places = new ArrayList<>();

    /** A field of an object, or with no field, the content of a container. */
    private static final class Place {
        final Object holder;
        final Field field;
        final Object[] content;

        Place(Object holder, Field field, Object... content) {
            this.holder = holder;
            this.field = field;
            this.content = content;
        }
    }

    Imprint(String name, Field staticField, ClassLoader project) {
        this.name = name;
        this.staticField = staticField;
        this.project = project;
    }

    void take(Object value) throws IllegalAccessException {
        if (staticField == null) {
            bean = value;
            addObject(bean, 0);
        } else {
            addField(null, staticField, value, 0);
        }
    }

    void takeAgain() {
        places.clear();
        try {
            take(staticField == null ? bean : staticField.get(null));
        } catch (IllegalAccessException | RuntimeException | LinkageError changingOrBroken) {
            // What was read of it so far is watched.
        }
    }

    boolean canChange() {
        return !places.isEmpty();
    }

    boolean stillHolds() {
        try {
            for (Place place : places) {
                Object[] now =
                        place.field == null ? contentOf(place.holder) : new Object[] {place.field.get(place.holder)};
                for (int i = 0; i < now.length; i++) {
                    if (now.length != place.content.length || !isSame(now[i], place.content[i])) {
                        return false;
                    }
                }
            }
            return true;
        } catch (IllegalAccessException | RuntimeException | LinkageError changingOrBroken) {
            return false;
        }
    }

    private void addField(Object holder, Field field, Object value, int depth) throws IllegalAccessException {
        if (!Modifier.isFinal(field.getModifiers())) {
            places.add(new Place(holder, field, new Object[] {value}));
        }
        addObject(value, depth);
    }

    private void addObject(Object object, int depth) throws IllegalAccessException {
        if (object == null || depth > DEEPEST || places.size() > MOST_PLACES) {
            return;
        }
        Object[] content = contentOf(object);
        if (content != null) {
            places.add(new Place(object, null, content));
            for (Object element : content) {
                addObject(element, depth + 1);
            }
            return;
        }
        for (Class<?> type = object.getClass(); type.getClassLoader() == project; type = type.getSuperclass()) {
            // What a proxy or a mock adds to its class belongs to the library that made it.
            if (type.getName().contains("$$") || type.getName().contains("$MockitoMock$")) {
                continue;
            }
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    addField(object, field, field.get(object), depth + 1);
                }
            }
        }
    }

    /** Null for an object that is not a container, and otherwise never empty. */
    private static Object[] contentOf(Object object) {
        Class<?> type = object.getClass();
        if (type.isArray()) {
            int length = Array.getLength(object);
            Object[] elements = length == 0 || length > MOST_ELEMENTS ? null : new Object[length];
            for (int i = 0; elements != null && i < length; i++) {
                elements[i] = Array.get(object, i);
            }
            return elements;
        }
        if (COLLECTIONS.contains(type.getName())) {
            return object instanceof Map ? contentOf((Map<?, ?>) object) : contentOf((Collection<?>) object);
        }
        if (type == AtomicReference.class) {
            return new Object[] {((AtomicReference<?>) object).get()};
        }
        boolean isToldByItsText = type == AtomicInteger.class
                || type == AtomicLong.class
                || type == AtomicBoolean.class
                || type == StringBuilder.class;
        return isToldByItsText ? new Object[] {object.toString()} : null;
    }

    private static Object[] contentOf(Map<?, ?> map) {
        List<Object> content = new ArrayList<>();
        content.add(map.size());
        if (map.size() <= MOST_ELEMENTS) {
            content.addAll(map.keySet());
            content.addAll(map.values());
        }
        return content.toArray();
    }

    private static Object[] contentOf(Collection<?> collection) {
        List<Object> content = new ArrayList<>();
        content.add(collection.size());
        if (collection.size() <= MOST_ELEMENTS) {
            content.addAll(collection);
        }
        return content.toArray();
    }

    private static boolean isSame(Object now, Object then) {
        return now == then || (isValue(now) && Objects.equals(now, then));
    }

    private static boolean isValue(Object object) {
        return object instanceof String
                || object instanceof Boolean
                || object instanceof Character
                || (object instanceof Number && object.getClass().getClassLoader() == null);
    }
}
