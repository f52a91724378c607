package caseharden.runner.junit;

import caseharden.runner.Framework;
import caseharden.runner.Listener;
import caseharden.runner.Selection;
import caseharden.runner.TestName;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import junit.extensions.TestDecorator;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** For a project that has only JUnit 3.8, which cannot filter or sort tests. */
public final class Junit3Adapter implements Framework {
    /** Made by reflection, in the loader that holds JUnit. */
    public Junit3Adapter() {}

    @Override
    public void run(Class<?> type, Selection selection, Listener listener) {
        Method factory = suiteMethod(type);
        if (Modifier.isAbstract(type.getModifiers()) || (factory == null && !TestCase.class.isAssignableFrom(type))) {
            return;
        }
        listener.groupStarted();
        SelectiveResult result = new SelectiveResult(selection, listener);
        try {
            Test suite = factory == null ? new TestSuite(type) : (Test) factory.invoke(null);
            (selection.shuffle == null ? suite : shuffled(suite, selection.shuffle)).run(result);
        } catch (InvocationTargetException thrown) {
            result.addError(null, thrown.getCause());
        } catch (Throwable thrown) {
            result.addError(null, thrown);
        }
        listener.groupFinished(type.getName(), "", result.failureOutsideTests);
    }

    static Method suiteMethod(Class<?> type) {
        try {
            Method method = type.getMethod("suite");
            return Modifier.isStatic(method.getModifiers()) ? method : null;
        } catch (NoSuchMethodException absent) {
            return null;
        }
    }

    /** A {@link TestDecorator} keeps its own order, since its content cannot be replaced. */
    private static Test shuffled(Test suite, long seed) {
        if (!(suite instanceof TestSuite)) {
            return suite;
        }
        List<Test> tests = new ArrayList<>(Collections.list(((TestSuite) suite).tests()));
        tests.sort((left, right) -> left.toString().compareTo(right.toString()));
        Collections.shuffle(tests, new Random(seed));
        TestSuite shuffled = new TestSuite();
        for (Test test : tests) {
            shuffled.addTest(shuffled(test, seed));
        }
        return shuffled;
    }

    /** Every test case asks its result to run it, which is the one place where it can be left out. */
    private static final class SelectiveResult extends TestResult {
        Throwable failureOutsideTests;

        private final Selection selection;
        private final Listener listener;
        private final Map<String, Integer> rows = new HashMap<>();

        SelectiveResult(Selection selection, Listener listener) {
            this.selection = selection;
            this.listener = listener;
        }

        @Override
        protected void run(TestCase test) {
            String className = test.getClass().getName();
            String method = String.valueOf(test.getName());
            int row = rows.merge(className + "#" + method, 1, Integer::sum) - 1;
            String id = TestName.countedId(className, method, row);
            TestName name = new TestName("junit3", id, className, method, method);
            if (!selection.admits(name) || (row > 0 && selection.firstRowOnly) || listener.hasSeenEnough()) {
                return;
            }
            listener.testStarted(name);
            Throwable failure = null;
            try {
                test.runBare();
            } catch (Throwable thrown) {
                failure = thrown;
            }
            listener.testFinished(name, failure);
        }

        @Override
        public synchronized void addError(Test test, Throwable thrown) {
            failureOutsideTests = failureOutsideTests == null ? thrown : failureOutsideTests;
        }

        @Override
        public synchronized void addFailure(Test test, AssertionFailedError thrown) {
            addError(test, thrown);
        }
    }
}
