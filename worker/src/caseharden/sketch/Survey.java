package caseharden.sketch;

import caseharden.guard.Notes;
import caseharden.runtime.Fuel;
import caseharden.sketch.Observation.Kind;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;

/** Looks at the subjects of a sketch after it has run on the original code, and notes all that could be asserted. */
final class Survey {
    private static final int LONGEST_CHAIN = 3;
    private static final int MOST_PER_SUBJECT = 150;
    private static final int MOST_ELEMENTS = 4;
    private static final int LARGEST_SORTED = 200;

    final List<Observation> observations = new ArrayList<>();

    /** The objects that the test could name, each with the step that holds it. */
    final Map<Object, Integer> held = new IdentityHashMap<>();

    /** They cost only the observation, since a test need not make it. */
    int refusalsOfObservers;

    private final Observers observers;
    private final Set<String> skipped;
    private final boolean reversed;
    /** Null where the host has none. */
    private final Mocks mocks;

    private final List<Pending> pending = new ArrayList<>();
    private Sketch.Run run;
    private int subject;
    private int limit;

    /** An object that is still to be looked into. Going level by level spends the limit on the shortest chains. */
    private static final class Pending {
        final int position;
        final Shape shape;
        final int depth;

        Pending(int position, Shape shape, int depth) {
            this.position = position;
            this.shape = shape;
            this.depth = depth;
        }
    }

    Survey(Observers observers, Set<String> skipped, boolean reversed, Mocks mocks) {
        this.observers = observers;
        this.skipped = skipped;
        this.reversed = reversed;
        this.mocks = mocks;
    }

    void begin(Sketch.Run original) {
        run = original;
    }

    /** Notes the calls that a subject received, if it is a mock. */
    void interactions(int subject, Object value, Shape shape, Map<Integer, Shape> nameable) {
        try {
            if (mocks == null || !mocks.isVerifiable(value)) {
                return;
            }
            int mock = observations.size();
            observations.add(new Observation(Kind.VALUE, subject, -1, null, shape.raw, value, Values.PRESENT));
            for (Interaction interaction : new Interactions(mocks, run, nameable).with(value, shape.raw)) {
                Object count = interaction.apply(value, run);
                observations.add(new Observation(Kind.VALUE, subject, mock, interaction, int.class, count, count));
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError unobservable) {
            // A mock that keeps no record, or an argument whose equals throws. What was seen so far stands.
        }
    }

    void value(int subject, Object value, Shape shape) {
        this.subject = subject;
        limit = observations.size() + MOST_PER_SUBJECT;
        note(-1, null, shape, value, 0);
        lookIntoPending();
    }

    void same(int subject, Object value, Shape shape, int step) {
        observations.add(new Observation(Kind.SAME, subject, -1, null, shape.raw, value, step));
    }

    void thrown(int subject, Throwable thrown) {
        Class<?> type = thrown.getClass();
        while (!Values.isNameable(type)) {
            type = type.getSuperclass();
        }
        this.subject = subject;
        limit = observations.size() + MOST_PER_SUBJECT;
        observations.add(new Observation(Kind.THROWN, subject, -1, null, type, thrown, type));
        pending.add(new Pending(observations.size() - 1, Shape.of(type), 0));
        lookIntoPending();
    }

    private void lookIntoPending() {
        for (int i = 0; i < pending.size() && !Fuel.ranOut(); i++) {
            try {
                lookInto(pending.get(i));
            } catch (RuntimeException | AssertionError | LinkageError unobservable) {
                // A collection of the user's that throws when it is read. What was seen so far stands.
            }
        }
        pending.clear();
    }

    private void note(int parent, Access access, Shape shape, Object value, int depth) {
        observations.add(
                new Observation(Kind.VALUE, subject, parent, access, shape.raw, value, Values.describe(value)));
        int position = observations.size() - 1;
        Integer step = parent >= 0 && depth == 1 && !Values.isPlain(value) ? held.get(value) : null;
        if (step != null && value != observations.get(parent).object) {
            observations.add(new Observation(Kind.SAME, subject, position, null, shape.raw, value, step));
        }
        // A mock's getters say nothing about the code, and calling them would count as interactions.
        if (!Values.isPlain(value) && !(value instanceof String) && (mocks == null || !mocks.isMock(value))) {
            pending.add(new Pending(position, shape, depth));
        }
    }

    private void follow(Pending from, Access access, Shape shape, int depth) {
        if (observations.size() >= limit || from.depth >= LONGEST_CHAIN) {
            return;
        }
        int refusals = Notes.refusals();
        try {
            Object value = access.apply(observations.get(from.position).object, run);
            if (Notes.refusals() == refusals) {
                note(from.position, access, shape, value, depth);
            }
        } catch (ReflectiveOperationException | RuntimeException | AssertionError | LinkageError refused) {
            // A getter that throws in this state is no observer of it.
        }
        refusalsOfObservers += Notes.refusals() - refusals;
    }

    private void follow(Pending from, Access access, Class<?> type) {
        follow(from, access, Shape.of(type), from.depth + 1);
    }

    private void lookInto(Pending at) {
        Object value = observations.get(at.position).object;
        Shape shape = at.shape;
        boolean sequence = shape.raw.isArray() || value instanceof List && Observers.isJdk(value.getClass());
        List<Object> elements = sequence ? Values.elements(value) : null;
        if (elements != null && !elements.isEmpty()) {
            observations.add(new Observation(Kind.ELEMENTS, subject, at.position, null, shape.raw, value, elements));
        }
        if (shape.raw.isArray()) {
            follow(at, Access.length(), int.class);
            for (int i = 0; elements == null && i < Math.min(Array.getLength(value), MOST_ELEMENTS); i++) {
                follow(at, Access.index(i), shape.component(), at.depth + 1);
            }
        } else if (shape.is(Collection.class)) {
            collection(at, (Collection<?>) value, elements != null);
        } else if (shape.is(Map.class)) {
            map(at, (Map<?, ?>) value);
        } else if (!optional(at, value)) {
            text(at, value);
        }
        List<Observers.Observer> all = new ArrayList<>(observers.of(shape.raw));
        if (reversed) {
            Collections.reverse(all);
        }
        for (Observers.Observer observer : all) {
            if (!skipped.contains(observer.key) && (at.depth == 0 || !observer.converts)) {
                Shape result = shape.member(observer.owner, observer.type);
                // One more link is all that a copy of the object deserves.
                boolean copy = observer.converts || result.raw == shape.raw;
                follow(at, observer.access, result, copy ? Math.max(at.depth + 1, LONGEST_CHAIN - 1) : at.depth + 1);
            }
        }
    }

    private void text(Pending at, Object value) {
        if (value instanceof Throwable && at.shape.is(Throwable.class)) {
            follow(at, Access.call("getMessage", it -> ((Throwable) it).getMessage()), String.class);
        } else if (observers.hasText(value.getClass())) {
            follow(at, Access.call("toString", Object::toString), String.class);
        }
        if (at.shape.raw != value.getClass()
                && !Observers.isJdk(value.getClass())
                && Values.isNameable(value.getClass())) {
            follow(at, Access.call("getClass", Object::getClass), Class.class);
        }
    }

    private void collection(Pending at, Collection<?> items, boolean listed) {
        follow(at, Access.call("size", it -> ((Collection<?>) it).size()), int.class);
        Shape element = at.shape.argument(Collection.class, 0);
        if (at.shape.is(List.class)) {
            for (int i = 0; !listed && i < Math.min(items.size(), MOST_ELEMENTS); i++) {
                int index = i;
                follow(at, Access.call("get", it -> ((List<?>) it).get(index), index), element, at.depth + 1);
            }
        } else {
            for (Object item : firstPlain(items)) {
                follow(at, Access.call("contains", it -> ((Collection<?>) it).contains(item), item), boolean.class);
            }
        }
    }

    private void map(Pending at, Map<?, ?> map) {
        follow(at, Access.call("size", it -> ((Map<?, ?>) it).size()), int.class);
        for (Object key : firstPlain(map.keySet())) {
            follow(
                    at,
                    Access.call("get", it -> ((Map<?, ?>) it).get(key), key),
                    at.shape.argument(Map.class, 1),
                    at.depth + 1);
        }
    }

    /** The same few whatever order the collection keeps. */
    private static List<Object> firstPlain(Collection<?> items) {
        List<Object> plain = new ArrayList<>();
        if (items.size() <= LARGEST_SORTED || items instanceof SortedSet) {
            items.stream()
                    .limit(LARGEST_SORTED)
                    .filter(item -> item != null && Values.isPlain(item))
                    .forEach(plain::add);
        }
        plain.sort(Comparator.comparing(String::valueOf));
        return plain.subList(0, Math.min(plain.size(), MOST_ELEMENTS));
    }

    private boolean optional(Pending at, Object value) {
        Class<?> type = at.shape.raw;
        if (type == Optional.class) {
            follow(at, Access.call("isPresent", it -> ((Optional<?>) it).isPresent()), boolean.class);
            if (((Optional<?>) value).isPresent()) {
                follow(
                        at,
                        Access.call("get", it -> ((Optional<?>) it).get()),
                        at.shape.argument(Optional.class, 0),
                        at.depth);
            }
        } else if (type == OptionalInt.class) {
            follow(at, Access.call("isPresent", it -> ((OptionalInt) it).isPresent()), boolean.class);
            follow(at, Access.call("getAsInt", it -> ((OptionalInt) it).getAsInt()), int.class);
        } else if (type == OptionalLong.class) {
            follow(at, Access.call("isPresent", it -> ((OptionalLong) it).isPresent()), boolean.class);
            follow(at, Access.call("getAsLong", it -> ((OptionalLong) it).getAsLong()), long.class);
        } else if (type == OptionalDouble.class) {
            follow(at, Access.call("isPresent", it -> ((OptionalDouble) it).isPresent()), boolean.class);
            follow(at, Access.call("getAsDouble", it -> ((OptionalDouble) it).getAsDouble()), double.class);
        } else {
            return false;
        }
        return true;
    }
}
