package caseharden.runner;

import caseharden.protocol.Server;
import caseharden.runner.Realms.Slot;
import caseharden.runtime.Entries;
import caseharden.runtime.Initialisers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Serves requests to try the suite's tests on a mutant. */
final class Attempts {
    private static final int NO_MUTANT = -1;
    private static final long SLOW_FAILURE_NANOS = 200_000_000;
    private static final long SLOW_CONTROL_NANOS = 1_000_000_000;

    private final Realms realms;
    private final Map<Long, SuiteTest> known = new HashMap<>();
    /** The static fields that the suite changes, and the threads that it leaves, without any mutant. */
    private final Set<String> restless = new HashSet<>();

    /** Of the request being served. */
    private Manner manner;

    Attempts(Realms realms) {
        this.realms = realms;
    }

    Object run(Fields request) {
        for (Fields test : request.objects("define")) {
            known.put(test.number("key"), new SuiteTest(test));
        }
        restless.addAll(request.texts("restless"));
        List<SuiteTest> tests = new ArrayList<>();
        for (Long key : request.numbers("tests")) {
            tests.add(known.get(key));
        }
        Slot slot = request.flag("warm") ? Slot.WARM : Slot.SCRATCH;
        if (request.has("fresh")) {
            realms.renew(slot, Variant.parse(request.object("fresh")));
        }
        Realm realm = realms.enter(slot);
        realm.readyFor = null;
        if (slot == Slot.WARM && realm.statics == null) {
            realm.watchStatics(restless);
        }
        int mutant = request.has("mutant") ? (int) request.number("mutant") : NO_MUTANT;
        manner = new Manner(request);
        StrayThreads strays = new StrayThreads(restless);
        int failedInitialisers = Initialisers.failed();
        Entries.take(realm.classes.count());
        if (slot == Slot.WARM && mutant != NO_MUTANT) {
            prime(realm, tests);
        }

        Attempt attempt = new Attempt(realm, mutant, tests, manner, false);
        Map<String, Object> answer = new LinkedHashMap<>();
        boolean tainted = attempt.hitUnderInitialiser || attempt.isIncomplete || Initialisers.failed() != failedInitialisers;
        if (attempt.failed != null) {
            // A failure in tear-down needs a control that tears down too.
            manner.mayKeepSetUp &= !attempt.failedBetweenTests;
            boolean confirmed =
                    !tainted && request.flag("confirm") && isConfirmed(realm, mutant, attempt, tests, strays);
            tainted |= !confirmed;
            Map<String, Object> failure = new LinkedHashMap<>();
            failure.put("key", attempt.failed.key);
            failure.put("outcome", attempt.outcome());
            failure.put("trace", Failures.trace(attempt.failure, realm.loader.used));
            failure.put("confirmed", confirmed);
            failure.put("stalled", attempt.stall != null);
            answer.put("failure", failure);
        }
        boolean leftState = slot == Slot.WARM && !tainted && !realm.statics.takeChanges().isEmpty();
        if (slot == Slot.WARM && (tainted || leftState)) {
            realm.tearDown();
            realms.renew(slot, Variant.SCHEMATA);
        }
        boolean leftThreads = (mutant != NO_MUTANT || manner.patienceNanos > 0) && strays.areRunning();
        if (leftThreads) {
            realm.tearDown();
        }
        answer.put("spoiled", leftThreads || (request.has("fresh") && realms.areLeaking()));
        answer.put("left_state", leftState);
        answer.put("incomplete", attempt.isIncomplete);
        answer.put("missed", attempt.missed);
        answer.put("entered", indexesOfNonZero(Entries.take(realm.classes.count())));
        return answer;
    }

    private static int[] indexesOfNonZero(int[] counts) {
        int[] numbers = new int[counts.length];
        int found = 0;
        for (int number = 0; number < counts.length; number++) {
            if (counts[number] != 0) {
                numbers[found++] = number;
            }
        }
        return Arrays.copyOf(numbers, found);
    }

    /** A cache that is filled with a mutant on would carry the fault over to the next one. */
    private void prime(Realm realm, List<SuiteTest> tests) {
        for (SuiteTest test : tests) {
            if (test.fillsCaches && !realm.primed.get(test.key)) {
                realm.primed.set(test.key);
                new Attempt(realm, NO_MUTANT, Collections.singletonList(test), manner, true);
            }
        }
    }

    /**
     * Whether the mutant alone is to blame, and left no trace: its killer passes without it.
     *
     * <p>A test can also fail on what an earlier mutant left behind, and clear that up as it ends.
     * So a failure that is quick to repeat must then happen once more. If it needs the tests that
     * ran before it, as rows that share an argument do, it is repeated with them.
     */
    private boolean isConfirmed(Realm realm, int mutant, Attempt first, List<SuiteTest> tests, StrayThreads strays) {
        List<SuiteTest> killer = Collections.singletonList(first.failed);
        long start = System.nanoTime();
        if (first.failure instanceof OutOfMemoryError
                || Failures.smellsOfClash(first.failure)
                || fails(realm, NO_MUTANT, killer)) {
            return false;
        }
        if (needsNoRepeat(first, System.nanoTime() - start, strays)) {
            return true;
        }
        if (fails(realm, mutant, killer)) {
            return !fails(realm, NO_MUTANT, killer);
        }
        return tests.size() > 1 && fails(realm, mutant, tests) && !fails(realm, NO_MUTANT, tests);
    }

    /** A slow failure is taken as it is, unless a clock had a part in it. */
    private static boolean needsNoRepeat(Attempt attempt, long controlNanos, StrayThreads strays) {
        if (attempt.ranOutOfFuel) {
            // A library's one-time start-up looks like a stall too, but it would be over by now.
            return attempt.stall == null
                    || (controlNanos < SLOW_FAILURE_NANOS && attempt.stall == Watchdog.Stall.CHURNS)
                    || strays.areRunning();
        }
        boolean isSlow = attempt.failureNanos > SLOW_FAILURE_NANOS || controlNanos > SLOW_CONTROL_NANOS;
        return isSlow && !Failures.isOwnTimeout(attempt.failure);
    }

    private boolean fails(Realm realm, int mutant, List<SuiteTest> tests) {
        Server.progress(null);
        Attempt attempt = new Attempt(realm, mutant, tests, manner, mutant == NO_MUTANT);
        // A control that does not run vouches for nothing.
        return attempt.failed != null || (attempt.isIncomplete && mutant == NO_MUTANT);
    }
}
