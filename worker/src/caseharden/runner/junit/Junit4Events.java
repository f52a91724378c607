package caseharden.runner.junit;

import caseharden.runner.Listener;
import caseharden.runner.TestName;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** Passes JUnit 4's events on to our listener, but for tests that a runner ran without being asked. */
final class Junit4Events extends RunListener {
    Throwable failureOutsideTests;

    private final Map<Description, TestName> chosen;
    private final Set<Description> allTests;
    private final RunNotifier notifier;
    private final Listener listener;
    private Throwable failure;
    private boolean skipped;

    Junit4Events(
            Map<Description, TestName> chosen, Set<Description> allTests, RunNotifier notifier, Listener listener) {
        this.chosen = chosen;
        this.allTests = allTests;
        this.notifier = notifier;
        this.listener = listener;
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
