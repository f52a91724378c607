package caseharden.runner;

import caseharden.runner.PlainClass.Phase;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;

/** A test method of a {@link PlainClass}, run by plain reflection in well under a microsecond. */
final class PlainTest {
    final PlainClass owner;

    private final Method method;
    /** From JUnit 4's {@code expected}; else null. */
    private final Class<?> expected;
    /** Jupiter makes the instance before it reports that the test has started; JUnit 4 after. */
    private final boolean jupiter;

    private PlainTest(PlainClass owner, Method method, Class<?> expected, boolean jupiter) {
        this.owner = owner;
        this.method = method;
        this.expected = expected;
        this.jupiter = jupiter;
        method.setAccessible(true);
    }

    /** Null for a method that needs its framework. */
    static PlainTest of(PlainClass owner, Method method) {
        Map<String, Annotation> annotations = Annotations.significant(method);
        if (annotations.size() != 1
                || method.getParameterCount() != 0
                || method.getReturnType() != void.class
                || (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0) {
            return null;
        }
        if (annotations.containsKey("org.junit.jupiter.api.Test")) {
            return owner.suitsJupiter() ? new PlainTest(owner, method, null, true) : null;
        }
        Annotation junit4 = annotations.get("org.junit.Test");
        if (junit4 == null || !owner.suitsJunit4() || !Long.valueOf(0).equals(Annotations.attribute(junit4, "timeout"))) {
            return null;
        }
        Class<?> expected = (Class<?>) Annotations.attribute(junit4, "expected");
        return new PlainTest(owner, method, expected.getName().equals("org.junit.Test$None") ? null : expected, false);
    }

    /** Runs the test inside its class's set-up and tear-down. Returns its failure, or null. */
    Throwable runWithClassLifecycle() {
        Throwable failure = owner.run(Phase.BEFORE_ALL, null, null);
        if (failure == null) {
            try {
                failure = runOn(owner.newInstance());
            } catch (Throwable thrown) {
                failure = thrown;
            }
        }
        return owner.run(Phase.AFTER_ALL, null, failure);
    }

    /** Runs the test, whose class is already set up, and reports it as its framework would. */
    void run(TestName name, Listener listener) {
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
            failure = runOn(instance);
        }
        if (failure != null && Failures.isBrokenAssumption(failure)) {
            listener.testSkipped(name);
        } else {
            listener.testFinished(name, failure);
        }
    }

    private Throwable runOn(Object instance) {
        Throwable failure = owner.run(Phase.BEFORE_EACH, instance, null);
        if (failure == null) {
            failure = PlainClass.invoke(method, instance);
            if (expected != null && failure == null) {
                failure = new AssertionError("Expected exception: " + expected.getName());
            } else if (expected != null && expected.isInstance(failure)) {
                failure = null;
            }
        }
        return owner.run(Phase.AFTER_EACH, instance, failure);
    }
}
