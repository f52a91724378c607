package caseharden.sketch;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.regex.Pattern;

/** Facts about an observed value which suggest that it belongs to this machine, day or JDK and not to the code. */
final class Doubts {
    private static final int MOST_OBJECTS = 2000;
    private static final Pattern PLAIN_WORDS = Pattern.compile("[\\w .-]*");
    private static final long YEAR_IN_SECONDS = 366L * 24 * 3600;

    private final List<Observation> observations;
    /** For each unordered collection of two or more that the sketch can reach: its keys, and its values. */
    private final List<List<Object>> unordered = new ArrayList<>();

    Doubts(List<Observation> observations, Sketch.Run run) {
        this.observations = observations;
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> queue = new ArrayDeque<>();
        offer(Arrays.asList(run.values), queue);
        observations.stream()
                .filter(it -> it.parent < 0)
                .forEach(it -> offer(Collections.singletonList(it.object), queue));
        while (!queue.isEmpty() && seen.size() < MOST_OBJECTS) {
            Object next = queue.poll();
            try {
                if (next != run.host && seen.add(next)) {
                    visit(next, queue);
                }
            } catch (ReflectiveOperationException | RuntimeException | LinkageError closed) {
                // An object that will not be read hides nothing that a test could reach either.
            }
        }
    }

    private static void offer(Collection<?> objects, Deque<Object> queue) {
        objects.stream().limit(MOST_OBJECTS).filter(it -> !Values.isPlain(it)).forEach(queue::add);
    }

    private void visit(Object object, Deque<Object> queue) throws ReflectiveOperationException {
        if (object instanceof Object[]) {
            offer(Arrays.asList((Object[]) object), queue);
        } else if (!Observers.isJdk(object.getClass())) {
            for (Class<?> level = object.getClass(); !Observers.isJdk(level); level = level.getSuperclass()) {
                for (Field field : level.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())
                            && !field.getType().isPrimitive()) {
                        offer(Collections.singletonList(Members.open(field).get(object)), queue);
                    }
                }
            }
        } else if (object instanceof Map) {
            Map<?, ?> map = (Map<?, ?>) object;
            if (map.size() > 1
                    && !(map instanceof LinkedHashMap
                            || map instanceof SortedMap
                            || map instanceof EnumMap
                            || isOrdered(map.keySet()))) {
                unordered.add(new ArrayList<>(map.keySet()));
                unordered.add(new ArrayList<>(map.values()));
            }
            offer(map.keySet(), queue);
            offer(map.values(), queue);
        } else if (object instanceof Collection) {
            Collection<?> items = (Collection<?>) object;
            if (items.size() > 1 && items instanceof Set && !isOrdered((Set<?>) items)) {
                unordered.add(new ArrayList<>(items));
            }
            offer(items, queue);
        }
    }

    /** The spliterator sees through wrappers such as {@code unmodifiableSet}. */
    private static boolean isOrdered(Set<?> set) {
        return set instanceof LinkedHashSet
                || set instanceof SortedSet
                || set instanceof EnumSet
                || set.spliterator().hasCharacteristics(Spliterator.ORDERED);
    }

    List<Object> about(Observation observation) {
        List<Object> doubts = new ArrayList<>();
        Object holder = observation.parent < 0 ? null : observations.get(observation.parent).object;
        Object value = observation.access instanceof Interaction
                ? ((Interaction) observation.access).values()
                : observation.expected;
        String text = value instanceof String || value instanceof List ? value.toString() : "";
        if (followsHashOrder(observation, text)) {
            doubts.add("order");
        }
        if (value instanceof String && (holder instanceof File || holder instanceof Path) || namesThisMachine(text)) {
            doubts.add("path");
        }
        if (text.contains(String.valueOf(LocalDate.now().getYear())) || isAboutNow(value)) {
            doubts.add("clock");
        }
        // That there is no message sets an exception apart only from one that the JDK would have worded.
        boolean noMessage = value == null && observation.type == String.class;
        if (holder instanceof Throwable && (noMessage || quotesTheJdk((Throwable) holder, text))) {
            doubts.add("foreign");
        }
        return doubts;
    }

    /** Whether a text names two members of an unordered collection, or a chain picks from a list that holds two. */
    private boolean followsHashOrder(Observation observation, String text) {
        for (List<Object> members : unordered) {
            long named = members.stream()
                    .filter(it -> it != null && Values.isPlain(it) && mentions(text, it.toString()))
                    .count();
            // A member with special characters may be there too, in some escaped form.
            boolean hidden = members.stream()
                    .anyMatch(it -> it instanceof String
                            && !mentions(text, (String) it)
                            && !PLAIN_WORDS.matcher((String) it).matches());
            if (named > 1 || named == 1 && hidden) {
                return true;
            }
            for (Observation link = observation; link.parent >= 0; link = observations.get(link.parent)) {
                Object holder = observations.get(link.parent).object;
                List<?> sequence = holder instanceof Object[]
                        ? Arrays.asList((Object[]) holder)
                        : holder instanceof List ? (List<?>) holder : null;
                if (sequence != null
                        && link.type != int.class
                        && sequence.stream()
                                        .filter(it -> members.stream().anyMatch(member -> member == it))
                                        .limit(2)
                                        .count()
                                == 2) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean mentions(String text, String word) {
        for (int at = word.isEmpty() ? -1 : text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
            int end = at + word.length();
            boolean escaped = at > 1 && text.charAt(at - 2) == '\\';
            if ((at == 0 || escaped || !Character.isLetter(text.charAt(at - 1)))
                    && (end == text.length() || !Character.isLetter(text.charAt(end)))) {
                return true;
            }
        }
        return word.isEmpty() && !text.isEmpty();
    }

    private static boolean namesThisMachine(String text) {
        for (String property : new String[] {"user.dir", "user.home", "java.io.tmpdir", "java.home", "basedir"}) {
            String path = System.getProperty(property, "");
            if (path.length() > 1 && text.contains(path)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isAboutNow(Object value) {
        if (value instanceof List) {
            return ((List<?>) value).stream().anyMatch(Doubts::isAboutNow);
        }
        if (!(value instanceof Long || value instanceof Integer)) {
            return false;
        }
        long number = ((Number) value).longValue();
        long now = System.currentTimeMillis() / 1000;
        return Math.abs(number - now) < YEAR_IN_SECONDS
                || Math.abs(number / 1000 - now) < YEAR_IN_SECONDS
                || number == LocalDate.now().getYear();
    }

    /** Whether a message repeats one that the JDK wrote, which another JDK may word differently. */
    private static boolean quotesTheJdk(Throwable thrown, String text) {
        int depth = 0;
        for (Throwable link = thrown; link != null && depth++ < 10; link = link.getCause()) {
            Origin origin = new Origin(link);
            if ((origin.byJvm || origin.inJdk) && link.getMessage() != null && text.contains(link.getMessage())) {
                return true;
            }
        }
        return false;
    }
}
