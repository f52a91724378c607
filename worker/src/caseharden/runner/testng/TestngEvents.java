package caseharden.runner.testng;

import caseharden.runner.Listener;
import caseharden.runner.TestName;
import org.testng.IConfigurationListener;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;

/**
 * Passes TestNG's events on to our listener. TestNG runs all set-up, even that of one method, outside the test, so
 * it counts as the class's own work. Every callback is implemented, since those of TestNG 6 have no defaults.
 */
final class TestngEvents implements ITestListener, IInvokedMethodListener, IConfigurationListener {
    private final Chooser chooser;
    private final Listener listener;
    private Throwable failureOutsideTests;
    private boolean isInTest;

    TestngEvents(Chooser chooser, Listener listener) {
        this.chooser = chooser;
        this.listener = listener;
    }

    synchronized Throwable failureOutsideTests() {
        return failureOutsideTests;
    }

    @Override
    public synchronized void onTestStart(ITestResult result) {
        TestName name = chooser.nextName(result.getMethod());
        if (!isInTest && chooser.admits(name)) {
            listener.testStarted(name);
        }
        isInTest = true;
    }

    /** TestNG has no way to end a run early but to skip each test that is left. */
    @Override
    public void beforeInvocation(IInvokedMethod method, ITestResult result) {
        if (method.isTestMethod() && result.getStatus() != ITestResult.SKIP && listener.hasSeenEnough()) {
            throw new SkipException("an earlier test has failed");
        }
    }

    @Override
    public void onTestSuccess(ITestResult result) {
        end(result, false, null);
    }

    @Override
    public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
        end(result, false, null);
    }

    @Override
    public void onTestFailure(ITestResult result) {
        end(result, false, failureOf(result));
    }

    @Override
    public void onTestSkipped(ITestResult result) {
        end(result, true, null);
    }

    private synchronized void end(ITestResult result, boolean isSkipped, Throwable failure) {
        // A test whose provider fails ends without having started.
        onTestStart(result);
        isInTest = false;
        TestName name = chooser.nextName(result.getMethod());
        if (!chooser.admits(name)) {
            listener.unwantedTestFinished();
        } else if (!isSkipped) {
            listener.testFinished(name, failure);
        } else if (!willBeRetried(result)) {
            listener.testSkipped(name);
        }
        if (!willBeRetried(result)) {
            chooser.rowEnded(result.getMethod());
        }
    }

    private static boolean willBeRetried(ITestResult result) {
        try {
            return result.wasRetried();
        } catch (NoSuchMethodError beforeVersion7) {
            return false;
        }
    }

    @Override
    public synchronized void onConfigurationFailure(ITestResult result) {
        if (failureOutsideTests == null && !(result.getThrowable() instanceof SkipException)) {
            failureOutsideTests = failureOf(result);
        }
    }

    private static Throwable failureOf(ITestResult result) {
        return result.getThrowable() == null ? new AssertionError("failed without a reason") : result.getThrowable();
    }

    @Override
    public synchronized void onFinish(ITestContext context) {
        for (ITestNGMethod left : context.getExcludedMethods()) {
            if (left.isTest() && !left.getEnabled() && left.getTestClass() != null) {
                TestName name = chooser.nextName(left);
                if (chooser.admits(name)) {
                    listener.testSkipped(name);
                }
            }
        }
    }

    @Override
    public void onStart(ITestContext context) {}

    @Override
    public void afterInvocation(IInvokedMethod method, ITestResult result) {}

    @Override
    public void onConfigurationSuccess(ITestResult result) {}

    @Override
    public void onConfigurationSkip(ITestResult result) {}
}
