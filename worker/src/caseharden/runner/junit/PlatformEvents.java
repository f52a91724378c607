package caseharden.runner.junit;

import caseharden.runner.Listener;
import caseharden.runner.Selection;
import caseharden.runner.TestName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Passes the JUnit Platform's events on to our listener. */
final class PlatformEvents implements TestExecutionListener {
    private final Selection selection;
    private final Listener listener;
    /** The ids of the nodes that have started and not finished, the latest last. */
    private final Deque<String> open = new ArrayDeque<>();
    /** The ids of the nodes under which another has come up. */
    private final Set<String> parents = new HashSet<>();

    private TestPlan plan;

    PlatformEvents(Selection selection, Listener listener) {
        this.selection = selection;
        this.listener = listener;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public synchronized void executionStarted(TestIdentifier identifier) {
        String parent = identifier.getParentId().orElse(null);
        if (!open.isEmpty() && !open.peekLast().equals(parent)) {
            listener.testsOverlap();
        }
        open.addLast(identifier.getUniqueId());
        parents.add(parent);
        if (identifier.isContainer()) {
            listener.groupStarted();
        } else {
            listener.testStarted(name(identifier));
        }
    }

    @Override
    public synchronized void executionSkipped(TestIdentifier identifier, String reason) {
        if (identifier.isTest() || identifier.getSource().orElse(null) instanceof MethodSource) {
            listener.testSkipped(name(identifier));
        } else {
            for (TestIdentifier child : plan.getChildren(identifier)) {
                executionSkipped(child, reason);
            }
        }
    }

    @Override
    public synchronized void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
        open.remove(identifier.getUniqueId());
        Throwable failure = result.getStatus() == TestExecutionResult.Status.FAILED
                ? result.getThrowable().orElseGet(() -> new AssertionError("failed without a reason"))
                : null;
        TestName name = name(identifier);
        // A node may claim to be both, as a feature with a table does in Spock. It is a test if nothing ran under it.
        if (!identifier.isTest() || parents.contains(identifier.getUniqueId()) && identifier.isContainer()) {
            listener.groupFinished(name.className, name.method, failure);
            return;
        }
        if (identifier.isContainer()) {
            listener.testStarted(name);
        }
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            listener.testSkipped(name);
        } else {
            listener.testFinished(name, failure);
        }
        if (identifier.isContainer()) {
            listener.groupFinished(name.className, name.method, null);
        }
    }

    /** A dynamic test may point anywhere, so the outermost method above it is the one that counts. */
    private TestName name(TestIdentifier identifier) {
        String className = null;
        String method = identifier.isTest() ? identifier.getDisplayName() : "";
        for (TestIdentifier level = identifier; level != null; level = plan.getParent(level).orElse(null)) {
            TestSource source = level.getSource().orElse(null);
            if (source instanceof MethodSource) {
                className = ((MethodSource) source).getClassName();
                method = ((MethodSource) source).getMethodName();
            } else if (source instanceof ClassSource && className == null) {
                className = ((ClassSource) source).getClassName();
            }
        }
        String id = identifier.getUniqueId();
        return new TestName(
                id.startsWith(PlatformAdapter.JUPITER) ? "jupiter" : "other",
                id,
                className == null ? selection.className : className,
                method,
                identifier.getDisplayName());
    }
}
