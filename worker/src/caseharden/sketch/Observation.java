package caseharden.sketch;

import java.util.List;

/**
 * One thing that a test could assert: a chain of accesses from a subject, and what it gave on the original code.
 * The same chain is then followed under each mutant, just as the assertion would follow it.
 */
final class Observation {
    /** What the chain gives where following it throws. */
    static final Object BROKEN = new Object();

    enum Kind {
        /** A plain value, or the mere presence of an object. */
        VALUE,
        /** All the elements of a list or array. */
        ELEMENTS,
        /** That the subject is the very object that another step holds. */
        SAME,
        /** The class of the exception that the last step throws. */
        THROWN
    }

    final Kind kind;
    final int subject;
    /** The position of the observation whose object this one looks into, or -1 for a subject itself. */
    final int parent;
    /** Null where it looks at its parent's object as a whole. */
    final Access access;

    final Class<?> type;
    final Object object;
    /** Plain or a list of plain values; for SAME the other step, and for THROWN the class. */
    final Object expected;

    Observation(Kind kind, int subject, int parent, Access access, Class<?> type, Object object, Object expected) {
        this.kind = kind;
        this.subject = subject;
        this.parent = parent;
        this.access = access;
        this.type = type;
        this.object = object;
        this.expected = expected;
    }

    /** What to compare with {@link #expected}, given the object that the chain led to in another run. */
    Object seenAs(Object found, Sketch.Run run) {
        if (found == BROKEN) {
            return BROKEN;
        }
        switch (kind) {
            case ELEMENTS:
                List<Object> elements = Values.elements(found);
                return elements == null ? BROKEN : elements;
            case SAME:
                return found == run.values[(Integer) expected] ? expected : BROKEN;
            case THROWN:
                return ((Class<?>) expected).isInstance(found) ? expected : BROKEN;
            default:
                return expected == Values.PRESENT && found != null ? expected : Values.describe(found);
        }
    }
}
