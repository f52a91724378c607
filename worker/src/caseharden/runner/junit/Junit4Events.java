package caseharden.runner.junit;

import caseharden.runner.Listener;
import caseharden.runner.TestName;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runner.notification.StoppedByUserException;

/** Passes JUnit 4's events on to our listener, but for tests that a runner ran without being asked. */
final class Junit4Events extends RunListener {
    private Throwable failureOutsideTests;
    private final Map<Description, TestName> chosen;
    private final Set<Description> allTests;
    private final RunNotifier notifier;
    private final Listener listener;
    private Throwable failure;
    private boolean skipped;

    private Junit4Events(
            Map<Description, TestName> chosen, Set<Description> allTests, RunNotifier notifier, Listener listener) {
        this.chosen = chosen;
        this.allTests = allTests;
        this.notifier = notifier;
        this.listener = listener;
    }

    /** Runs the runner, and returns the first failure outside any test, or null. */
    static Throwable follow(
            Runner runner, Map<Description, TestName> chosen, Set<Description> allTests, Listener listener) {
        RunNotifier notifier = new RunNotifier();
        Junit4Events events = new Junit4Events(chosen, allTests, notifier, listener);
        notifier.addListener(events);
        try {
            runner.run(notifier);
        } catch (StoppedByUserException seenEnough) {
            // That is how a run ends early.
        }
        return events.failureOutsideTests;
    }

    @Override
    public void testStarted(Description description) {
        failure = null;
        skipped = false;
        if (chosen.containsKey(description)) {
            listener.testStarted(chosen.get(description));
        }
    }

    @Override
    public void testFailure(Failure failed) {
        if (allTests.contains(failed.getDescription())) {
            failure = failure == null ? failed.getException() : failure;
        } else if (failureOutsideTests == null && !listener.hasSeenEnough()) {
            failureOutsideTests = failed.getException();
        }
    }

    @Override
    public void testAssumptionFailure(Failure failed) {
        skipped = true;
    }

    @Override
    public void testIgnored(Description description) {
        if (chosen.containsKey(description)) {
            listener.testSkipped(chosen.get(description));
        }
    }

    @Override
    public void testFinished(Description description) {
        TestName name = chosen.get(description);
        if (name == null) {
            listener.unwantedTestFinished();
            return;
        }
        if (skipped && failure == null) {
            listener.testSkipped(name);
        } else {
            listener.testFinished(name, failure);
        }
        if (listener.hasSeenEnough()) {
            notifier.pleaseStop();
        }
    }
}
