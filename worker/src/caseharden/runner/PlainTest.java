package caseharden.runner;

import caseharden.runner.PlainClass.Phase;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** A test method of a {@link PlainClass}, run by reflection alone. */
final class PlainTest {
    private static final Object[] NO_ARGUMENTS = {};

    final PlainClass owner;
    /** Null unless it is parameterised. */
    final Rows rows;

    private final Method method;
    /** From JUnit 4's {@code expected}; else null. */
    private final Class<?> expected;
    /** Jupiter makes the instance before it reports that the test has started; JUnit 4 after. */
    private final boolean jupiter;

    private PlainTest(PlainClass owner, Method method, Rows rows, Class<?> expected, boolean jupiter) {
        this.owner = owner;
        this.method = method;
        this.rows = rows;
        this.expected = expected;
        this.jupiter = jupiter;
        method.setAccessible(true);
    }

    /** Null for a method that needs its framework. */
    static PlainTest of(PlainClass owner, Method method) {
        if (method.getReturnType() != void.class
                || (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0) {
            return null;
        }
        Map<String, Annotation> annotations = Annotations.significant(method);
        boolean parameterised = annotations.remove("org.junit.jupiter.params.ParameterizedTest") != null;
        if (annotations.size() != 1 || parameterised != (method.getParameterCount() > 0)) {
            return null;
        }
        if (parameterised) {
            Rows rows = Rows.of(owner, method, annotations.values().iterator().next());
            return rows != null && owner.suitsJupiter() ? new PlainTest(owner, method, rows, null, true) : null;
        }
        if (annotations.containsKey("org.junit.jupiter.api.Test")) {
            return owner.suitsJupiter() ? new PlainTest(owner, method, null, null, true) : null;
        }
        Annotation junit4 = annotations.get("org.junit.Test");
        if (junit4 == null
                || !owner.suitsJunit4()
                || !Long.valueOf(0).equals(Annotations.attribute(junit4, "timeout"))) {
            return null;
        }
        Class<?> expected = (Class<?>) Annotations.attribute(junit4, "expected");
        boolean expectsNone = expected.getName().equals("org.junit.Test$None");
        return new PlainTest(owner, method, null, expectsNone ? null : expected, false);
    }

    /** Runs a test that has no rows inside its class's set-up. Returns its failure, or null. */
    Throwable runWithClassLifecycle() {
        Throwable failure = owner.run(Phase.BEFORE_ALL, null, null);
        if (failure == null) {
            try {
                failure = runOn(owner.newInstance(), NO_ARGUMENTS);
            } catch (Throwable thrown) {
                failure = thrown;
            }
        }
        return owner.run(Phase.AFTER_ALL, null, failure);
    }

    /**
     * Runs the test, whose class is already set up, and reports it as its framework would.
     *
     * @param names its one name, or those of the wanted rows in their order
     */
    void run(Realm realm, List<TestName> names, Listener listener) {
        if (rows == null) {
            runOnce(realm, names.get(0), NO_ARGUMENTS, listener);
            return;
        }
        listener.groupStarted();
        Throwable failure = null;
        try {
            runRows(realm, names, listener);
        } catch (Throwable thrown) {
            failure = thrown;
        }
        listener.groupFinished(names.get(0).className, method.getName(), failure);
    }

    private void runRows(Realm realm, List<TestName> names, Listener listener) throws Throwable {
        Iterator<?> source = rows.open();
        if (!source.hasNext()) {
            throw new IllegalStateException("the source of the parameters gave no rows");
        }
        int taken = 0;
        for (TestName name : names) {
            Object row = null;
            for (int wanted = name.row(); taken < wanted; taken++) {
                if (!source.hasNext() || listener.hasSeenEnough()) {
                    return;
                }
                row = source.next();
            }
            runOnce(realm, name, rows.arguments(row), listener);
        }
    }

    private void runOnce(Realm realm, TestName name, Object[] arguments, Listener listener) {
        if (!jupiter) {
            listener.testStarted(name);
        }
        Object instance = null;
        Throwable failure = null;
        try {
            instance = owner.newInstance();
        } catch (Throwable thrown) {
            failure = thrown;
        }
        if (jupiter) {
            listener.testStarted(name);
        }
        if (failure == null) {
            failure = runOn(instance, arguments);
        }
        realm.tidyThread();
        if (failure != null && Failures.isBrokenAssumption(failure)) {
            listener.testSkipped(name);
        } else {
            listener.testFinished(name, failure);
        }
    }

    private Throwable runOn(Object instance, Object[] arguments) {
        Throwable failure = owner.run(Phase.BEFORE_EACH, instance, null);
        if (failure == null) {
            failure = PlainClass.invoke(method, instance, arguments);
            if (expected != null && failure == null) {
                failure = new AssertionError("Expected exception: " + expected.getName());
            } else if (expected != null && expected.isInstance(failure)) {
                failure = null;
            }
        }
        return owner.run(Phase.AFTER_EACH, instance, failure);
    }
}
