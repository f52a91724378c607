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
    /** What a framework has done by the time that it reports a test as started. */
    private enum Prelude {
        /** JUnit 4. */
        NOTHING,
        /** Jupiter. */
        INSTANCE,
        /** TestNG, which also tears down after it has reported the end. */
        SET_UP
    }

    private static final Object[] NO_ARGUMENTS = {};

    final PlainClass owner;
    /** Null unless it is parameterised. */
    final Rows rows;

    private final Method method;
    /** The exception that its annotation expects, or null. */
    private final Class<?> expected;

    private final Prelude prelude;

    private PlainTest(PlainClass owner, Method method, Rows rows, Class<?> expected, Prelude prelude) {
        this.owner = owner;
        this.method = method;
        this.rows = rows;
        this.expected = expected;
        this.prelude = prelude;
        method.setAccessible(true);
    }

    /** Null for a method that needs its framework. */
    static PlainTest of(PlainClass owner, Method method) {
        if (method.getReturnType() != void.class
                || (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0) {
            return null;
        }
        Map<String, Annotation> annotations = Annotations.significant(method);
        if (owner.suitsTestng()) {
            return method.getParameterCount() == 0 ? ofTestng(owner, method, annotations) : null;
        }
        boolean parameterised = annotations.remove("org.junit.jupiter.params.ParameterizedTest") != null;
        if (annotations.size() != 1 || parameterised != (method.getParameterCount() > 0)) {
            return null;
        }
        if (parameterised) {
            Rows rows = Rows.of(owner, method, annotations.values().iterator().next());
            return rows != null && owner.suitsJupiter()
                    ? new PlainTest(owner, method, rows, null, Prelude.INSTANCE)
                    : null;
        }
        if (annotations.containsKey("org.junit.jupiter.api.Test")) {
            return owner.suitsJupiter() ? new PlainTest(owner, method, null, null, Prelude.INSTANCE) : null;
        }
        Annotation junit4 = annotations.get("org.junit.Test");
        if (junit4 == null
                || !owner.suitsJunit4()
                || !Long.valueOf(0).equals(Annotations.attribute(junit4, "timeout"))) {
            return null;
        }
        Class<?> expected = (Class<?>) Annotations.attribute(junit4, "expected");
        boolean expectsNone = expected.getName().equals("org.junit.Test$None");
        return new PlainTest(owner, method, null, expectsNone ? null : expected, Prelude.NOTHING);
    }

    private static PlainTest ofTestng(PlainClass owner, Method method, Map<String, Annotation> annotations) {
        if (annotations.isEmpty()) {
            boolean isTest = Modifier.isPublic(method.getModifiers())
                    && PlainTestng.onlyMarksTests(Annotations.significant(method.getDeclaringClass()));
            return isTest ? new PlainTest(owner, method, null, null, Prelude.SET_UP) : null;
        }
        Annotation test = annotations.get(PlainTestng.TEST);
        if (annotations.size() > 1 || test == null || !PlainTestng.isPlainTest(test, "expectedExceptions")) {
            return null;
        }
        Class<?>[] expected = (Class<?>[]) Annotations.attribute(test, "expectedExceptions");
        return expected.length > 1
                ? null
                : new PlainTest(owner, method, null, expected.length == 0 ? null : expected[0], Prelude.SET_UP);
    }

    /** Runs a test that has no rows inside its class's set-up. Returns its failure, or null. */
    Throwable runWithClassLifecycle() {
        Throwable failure = owner.run(Phase.BEFORE_ALL, null, null);
        if (failure == null) {
            try {
                failure = runOn(owner.instanceForTest(), NO_ARGUMENTS);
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
        if (prelude == Prelude.SET_UP) {
            runAfterSetUp(realm, names.get(0), listener);
            return;
        }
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
        if (prelude == Prelude.NOTHING) {
            listener.testStarted(name);
        }
        Object instance = null;
        Throwable failure = null;
        try {
            instance = owner.instanceForTest();
        } catch (Throwable thrown) {
            failure = thrown;
        }
        if (prelude == Prelude.INSTANCE) {
            listener.testStarted(name);
        }
        if (failure == null) {
            failure = runOn(instance, arguments);
        }
        report(realm, name, failure, listener);
    }

    private void runAfterSetUp(Realm realm, TestName name, Listener listener) {
        Throwable failure = owner.run(Phase.BEFORE_EACH, null, null);
        listener.testStarted(name);
        report(realm, name, failure == null ? invoke(owner.sharedInstance(), NO_ARGUMENTS) : failure, listener);
        Throwable late = owner.run(Phase.AFTER_EACH, null, null);
        if (late != null && !Failures.isBrokenAssumption(late)) {
            listener.groupStarted();
            listener.groupFinished(name.className, name.method, late);
        }
    }

    private static void report(Realm realm, TestName name, Throwable failure, Listener listener) {
        realm.tidyThread();
        if (failure != null && Failures.isBrokenAssumption(failure)) {
            listener.testSkipped(name);
        } else {
            listener.testFinished(name, failure);
        }
    }

    private Throwable runOn(Object instance, Object[] arguments) {
        Throwable failure = owner.run(Phase.BEFORE_EACH, instance, null);
        return owner.run(Phase.AFTER_EACH, instance, failure == null ? invoke(instance, arguments) : failure);
    }

    private Throwable invoke(Object instance, Object[] arguments) {
        Throwable thrown = PlainClass.invoke(method, instance, arguments);
        if (expected == null) {
            return thrown;
        }
        if (thrown == null) {
            return new AssertionError("Expected exception: " + expected.getName());
        }
        return expected.isInstance(thrown) ? null : thrown;
    }
}
