package caseharden.runner.junit;

import caseharden.runner.Listener;
import caseharden.runner.TestName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import junit.framework.Test;
import junit.framework.TestSuite;
import org.junit.internal.runners.JUnit38ClassRunner;
import org.junit.runner.Description;

/**
 * What a {@code suite()} method returned, without its nesting. JUnit 4 filters only the top level of
 * such a suite, and so would run thousands of tests for the sake of one.
 */
final class FlatSuite {
    private final Map<Description, TestName> names;
    /** Single tests, and decorators and other suites that cannot be taken apart. */
    private final List<Test> parts = new ArrayList<>();

    private final List<List<Description>> testsOfParts = new ArrayList<>();

    FlatSuite(Test suite, Description description, Map<Description, TestName> names) {
        this.names = names;
        add(suite, description);
    }

    /** Returns the first failure outside any test, or null. */
    Throwable run(Set<String> ids, Listener listener) {
        TestSuite selected = new TestSuite("selected");
        Map<Description, TestName> chosen = new HashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            boolean isWanted = false;
            for (Description test : testsOfParts.get(i)) {
                TestName name = names.get(test);
                if (name != null && ids.contains(name.id)) {
                    chosen.put(test, name);
                    isWanted = true;
                }
            }
            if (isWanted) {
                selected.addTest(parts.get(i));
            }
        }
        return Junit4Events.follow(new JUnit38ClassRunner(selected), chosen, names.keySet(), listener);
    }

    private void add(Test test, Description description) {
        if (test.getClass() == TestSuite.class) {
            List<Description> children = description.getChildren();
            List<Test> tests = Collections.list(((TestSuite) test).tests());
            for (int i = 0; i < tests.size(); i++) {
                add(tests.get(i), children.get(i));
            }
        } else {
            List<Description> leaves = new ArrayList<>();
            addLeaves(description, leaves);
            parts.add(test);
            testsOfParts.add(leaves);
        }
    }

    private static void addLeaves(Description description, List<Description> leaves) {
        if (description.isTest()) {
            leaves.add(description);
        }
        for (Description child : description.getChildren()) {
            addLeaves(child, leaves);
        }
    }
}
