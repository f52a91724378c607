package caseharden.runner;

import caseharden.runtime.Fuel;
import caseharden.runtime.Switch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One run of some of the suite's tests with one mutant on, or none, up to the first failure. */
final class Attempt implements Listener {
    /** The roots of which a test has failed without a mutant. A kept set-up may have been the cause. */
    private static final Set<String> UNFIT_TO_KEEP = new HashSet<>();

    /** The test that failed, or null. */
    SuiteTest failed;
    /** Null where it failed only by running out of fuel. */
    Throwable failure;

    /** How long the test that failed had run, with any set-up just before it. */
    long failureNanos;

    /** Also where the watchdog drained it. */
    boolean ranOutOfFuel;
    /** Null unless the watchdog ended the test. */
    Watchdog.Stall stall;

    boolean failedBetweenTests;
    boolean hitUnderInitialiser;
    /** Whether a test was skipped or never came up, although it runs in the baseline. */
    boolean isIncomplete;
    /** The keys of the tests that passed without the mutant's site having run in or around them. */
    final List<Integer> missed = new ArrayList<>();

    /** By id, the tests that are being run together. */
    private final Map<String, SuiteTest> group = new LinkedHashMap<>();
    /** The ids of those among them that have run to their end. */
    private final Set<String> finished = new HashSet<>();
    /** The test to blame for a failure between tests. */
    private SuiteTest nearest;

    private final Watchdog watchdog = Watchdog.get();
    private final int mutant;
    private final long patienceNanos;
    private boolean isInTest;
    private boolean hitBetweenTests;
    private boolean needsFramework;
    private long nanos;
    private long fuel;
    private long startedAt = System.nanoTime();

    /**
     * @param mutant -1 for none
     * @param isControl whether it runs only to check another attempt
     */
    Attempt(Realm realm, int mutant, List<SuiteTest> tests, Manner manner, boolean isControl) {
        this.mutant = mutant;
        patienceNanos = isControl ? 0 : manner.patienceNanos;
        boolean mayBypass = manner.mayBypass;
        Switch.activate(mutant);
        try {
            for (int start = 0, end; start < tests.size() && failed == null; start = end) {
                end = start + 1;
                while (end < tests.size() && runTogether(tests.get(start), tests.get(end), mayBypass)) {
                    end++;
                }
                SuiteTest first = tests.get(start);
                boolean bypass = mayBypass && first.bypass;
                Bypass.Keep keep = isControl ? Bypass.Keep.ALWAYS : Bypass.Keep.UNLESS_TEAR_DOWN_MAY_FAIL;
                if (!manner.mayKeepSetUp || !first.hasSlowSetUp || UNFIT_TO_KEEP.contains(first.root)) {
                    keep = Bypass.Keep.NEVER;
                }
                if (realm.stillSetUp != null
                        && (!bypass
                                || keep == Bypass.Keep.NEVER
                                || !realm.stillSetUp.type.getName().equals(first.name.className))) {
                    tearDown(realm);
                }
                runGroup(realm, tests.subList(start, end), bypass, keep);
            }
        } finally {
            watchdog.rest();
            realm.tidyThread();
            switchOff();
            Fuel.fill(Long.MAX_VALUE);
        }
        if (isControl && failed != null) {
            UNFIT_TO_KEEP.add(failed.root);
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

    private void tearDown(Realm realm) {
        watchdog.rest();
        switchOff();
        Fuel.fill(Long.MAX_VALUE);
        realm.tearDown();
        Switch.activate(mutant);
    }

    private void runGroup(Realm realm, List<SuiteTest> tests, boolean bypass, Bypass.Keep keep) {
        group.clear();
        finished.clear();
        fuel = 0;
        nanos = 0;
        isInTest = false;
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
            Bypass.run(realm, names, keep, this);
        }
        if (!bypass || needsFramework) {
            needsFramework = false;
            check(null);
            if (realm.stillSetUp != null && failed == null) {
                tearDown(realm);
                beginStep();
            }
            Selection selection = new Selection(nearest.root);
            selection.ids = group.keySet();
            selection.mayKeepSetUp = keep != Bypass.Keep.NEVER;
            realm.run(selection, this);
        }
        check(null);
        isIncomplete |= failed == null && finished.size() < group.size();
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
        if (thrown != null && failed == null) {
            failedBetweenTests = true;
            blameTestOf(className, method);
        }
        check(thrown);
    }

    @Override
    public synchronized void testStarted(TestName test) {
        hitBetweenTests |= Switch.takeHit();
        nearest = group.getOrDefault(test.id, nearest);
        isInTest = group.containsKey(test.id);
        check(null);
    }

    @Override
    public synchronized void testFinished(TestName test, Throwable thrown) {
        isInTest = false;
        if (!group.containsKey(test.id)) {
            unwantedTestFinished();
            return;
        }
        nearest = group.get(test.id);
        finished.add(test.id);
        if (!Switch.takeHit()) {
            missed.add(nearest.key);
        }
        check(thrown);
        startedAt = System.nanoTime();
    }

    /** It has no allowance of its own, so running out of fuel or time shows nothing. */
    @Override
    public synchronized void unwantedTestFinished() {
        if (watchdog.rest() != null) {
            Thread.interrupted();
        }
        beginStep();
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
            watchdog.watch(isInTest ? nearest.nanos : nanos, patienceNanos);
        }
    }

    private void switchOff() {
        hitUnderInitialiser |= Switch.wasHitUnderInitialiser();
        Switch.activate(-1);
    }
}
