package caseharden.runner;

import caseharden.runtime.Fuel;
import caseharden.runtime.Switch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One run of some of the suite's tests with one mutant on, or none, up to the first failure. */
final class Attempt implements Listener {
    /** The test that failed, or null. */
    SuiteTest failed;
    /** Null where it failed only by running out of fuel. */
    Throwable failure;

    /** How long the test that failed had run. */
    long failureNanos;

    /** Also where the watchdog drained it. */
    boolean ranOutOfFuel;
    /** Null unless the watchdog ended the test. */
    Watchdog.Stall stall;

    boolean hitUnderInitialiser;
    /** The keys of the tests that passed without the mutant's site having run in or around them. */
    final List<Integer> missed = new ArrayList<>();

    /** By id, the tests that are being run together. */
    private final Map<String, SuiteTest> group = new LinkedHashMap<>();
    /** The test to blame for a failure between tests. */
    private SuiteTest nearest;

    private final Watchdog watchdog = Watchdog.get();
    private final long patienceNanos;
    private boolean hitBetweenTests;
    private boolean needsFramework;
    private long nanos;
    private long fuel;
    private long startedAt = System.nanoTime();

    /**
     * @param mutant -1 for none
     * @param mayBypass whether tests that can do without their framework should
     * @param patienceNanos how much longer a late test may go on; 0 for no limit
     */
    Attempt(Realm realm, int mutant, List<SuiteTest> tests, boolean mayBypass, long patienceNanos) {
        this.patienceNanos = patienceNanos;
        Switch.activate(mutant);
        try {
            for (int start = 0, end; start < tests.size() && failed == null; start = end) {
                end = start + 1;
                while (end < tests.size() && runTogether(tests.get(start), tests.get(end), mayBypass)) {
                    end++;
                }
                runGroup(realm, tests.subList(start, end), mayBypass && tests.get(start).bypass);
            }
        } finally {
            watchdog.rest();
            realm.tidyThread();
            switchOff();
            Fuel.fill(Long.MAX_VALUE);
        }
    }

    Map<String, Object> outcome() {
        return ranOutOfFuel ? Failures.outcome("timed_out") : Failures.outcomeOf(failure);
    }

    private static boolean runTogether(SuiteTest first, SuiteTest other, boolean mayBypass) {
        if (mayBypass && (first.bypass || other.bypass)) {
            return first.bypass == other.bypass && first.name.className.equals(other.name.className);
        }
        return first.root.equals(other.root);
    }

    private void runGroup(Realm realm, List<SuiteTest> tests, boolean bypass) {
        group.clear();
        fuel = 0;
        nanos = 0;
        hitBetweenTests = false;
        int missedBefore = missed.size();
        List<TestName> names = new ArrayList<>();
        for (SuiteTest test : tests) {
            group.put(test.name.id, test);
            names.add(test.name);
            fuel = Math.max(fuel, test.fuel);
            nanos = Math.max(nanos, test.nanos);
        }
        nearest = tests.get(0);
        beginStep();
        if (bypass) {
            Bypass.run(realm, names, this);
        }
        if (!bypass || needsFramework) {
            needsFramework = false;
            check(null);
            Selection selection = new Selection(nearest.root);
            selection.ids = group.keySet();
            realm.run(selection, this);
        }
        check(null);
        if (Switch.takeHit() || hitBetweenTests) {
            missed.subList(missedBefore, missed.size()).clear();
        }
    }

    @Override
    public synchronized void groupFinished(String className, String method, Throwable thrown) {
        if (thrown instanceof Rows.Unsupported) {
            // The mutant has made a provider return something else, which Jupiter may yet accept.
            needsFramework = failed == null;
            return;
        }
        if (thrown != null) {
            blameTestOf(className, method);
        }
        check(thrown);
    }

    @Override
    public synchronized void testStarted(TestName test) {
        hitBetweenTests |= Switch.takeHit();
        nearest = group.getOrDefault(test.id, nearest);
        check(null);
        if (failed == null) {
            startedAt = System.nanoTime();
        }
    }

    @Override
    public synchronized void testFinished(TestName test, Throwable thrown) {
        SuiteTest known = group.get(test.id);
        if (!Switch.takeHit() && known != null) {
            missed.add(known.key);
        }
        check(known == null ? null : thrown);
    }

    @Override
    public synchronized boolean hasSeenEnough() {
        return failed != null;
    }

    private void blameTestOf(String className, String method) {
        for (SuiteTest test : group.values()) {
            if (test.name.className.equals(className) && (method.isEmpty() || test.name.method.equals(method))) {
                nearest = test;
                return;
            }
        }
    }

    private void check(Throwable thrown) {
        Watchdog.Stall stalled = watchdog.rest();
        if (failed == null && (thrown != null || Fuel.ranOut())) {
            failed = nearest;
            failure = thrown;
            failureNanos = System.nanoTime() - startedAt;
            ranOutOfFuel = Fuel.ranOut();
            stall = stalled;
            // Tear-down, and any test that the framework insists on running, can do no more harm.
            switchOff();
        }
        beginStep();
    }

    private void beginStep() {
        Fuel.fill(fuel);
        if (patienceNanos > 0 && failed == null) {
            watchdog.watch(nanos, patienceNanos);
        }
    }

    private void switchOff() {
        hitUnderInitialiser |= Switch.wasHitUnderInitialiser();
        Switch.activate(-1);
    }
}
