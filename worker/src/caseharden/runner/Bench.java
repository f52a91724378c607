package caseharden.runner;

import caseharden.guard.Notes;
import caseharden.protocol.NoInput;
import caseharden.protocol.Server;
import caseharden.runner.Realms.Slot;
import caseharden.runtime.Driver;
import caseharden.runtime.Fuel;
import caseharden.runtime.Reach;
import caseharden.runtime.Switch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs tests on the variant that was loaded last. Until one is loaded, that is the schemata. */
public final class Bench {
    private final Realms realms;

    Bench(Realms realms) {
        this.realms = realms;
    }

    public ClassLoader loader() {
        return realms.enter(Slot.LOADED).loader;
    }

    /** A method that is missing, or is no test, fails when it is run. */
    public TestHandle test(String className, String methodName) {
        Realm realm = realms.enter(Slot.LOADED);
        String key = className + "#" + methodName;
        TestHandle handle = realm.handles.get(key);
        if (handle == null) {
            handle = new TestHandle(realm, className, methodName);
            realm.handles.put(key, handle);
            if (handle.plain == null && realm.mayStartContexts()) {
                startContextOf(handle);
            }
        }
        return handle;
    }

    /** The first sketch would otherwise pay for the start with its fuel, and be credited with its reach. */
    private void startContextOf(TestHandle driver) {
        Driver.set(host -> {});
        try {
            run(driver);
        } finally {
            Driver.set(null);
        }
    }

    /**
     * Runs the test's whole lifecycle, for its first parameter row only, and leaves the switch, the
     * recording and the fuel as they are.
     *
     * @return null if it passed
     */
    public Throwable run(TestHandle test) {
        realms.enter(Slot.LOADED);
        NoInput.takeWasRead();
        return orReadingOfConsole(runLifecycle(test));
    }

    /** Runs a test that calls the driver, once. Returns null if it passed. */
    public Throwable runDriver(String className, String methodName, Consumer<Object> body) {
        Driver.set(body);
        return run(new TestHandle(realms.enter(Slot.LOADED), className, methodName));
    }

    /** A new test must not read the console: under a build that is the build's own, and may never end. */
    private static Throwable orReadingOfConsole(Throwable failure) {
        boolean wasRead = NoInput.takeWasRead();
        return failure == null && wasRead ? new IllegalStateException("it reads the console's own input") : failure;
    }

    private static Throwable runLifecycle(TestHandle test) {
        if (test.plain != null) {
            Throwable failure = test.plain.runWithClassLifecycle();
            test.realm.tidyThread();
            return failure;
        }
        FirstFailure first = new FirstFailure();
        test.realm.run(test.selection, first);
        if (first.failure == null && !first.ran) {
            return new IllegalStateException(
                    test.selection.className + "#" + test.selection.method + " was skipped, or is not a test");
        }
        return first.failure;
    }

    Object load(Fields request) {
        Offsprings.endAll();
        realms.renew(Slot.LOADED, Variant.parse(request));
        realms.enter(Slot.LOADED);
        return Collections.singletonMap("spoiled", realms.areLeaking());
    }

    /** Runs one method, or else the whole class, with no mutant on. */
    Object runThroughFramework(Fields request) {
        Selection selection = new Selection(request.text("class"));
        selection.method = request.text("method");
        selection.skipped = new HashSet<>(request.texts("skipped"));
        if (selection.method == null) {
            selection.excludedTags = request.texts("excluded_tags");
            selection.includedTags = request.texts("included_tags");
        }
        if (request.has("shuffle")) {
            selection.shuffle = request.number("shuffle");
        }
        Realm realm = realms.enter(Slot.LOADED);
        Switch.activate(-1);
        Fuel.fill(Long.MAX_VALUE);
        int contexts = Contexts.startedCount();
        Map<String, Object> answer = runOnce(realm, selection, request.flag("record"));
        // What a context's start reaches is not this test's own, and each such mutant would cost a start to try.
        boolean isRecordOfStart = request.flag("record") && Contexts.startedCount() != contexts;
        return isRecordOfStart ? runOnce(realm, selection, true) : answer;
    }

    private static Map<String, Object> runOnce(Realm realm, Selection selection, boolean records) {
        if (records) {
            Reach.start();
        }
        Outcomes outcomes = new Outcomes(selection.method != null);
        realm.run(selection, outcomes);
        Reach.Snapshot reach = Reach.stop();

        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("outcomes", outcomes.byMethod);
        answer.put("infected", reach.infected);
        return answer;
    }

    private static final class Outcomes implements Listener {
        final List<Object> byMethod = new ArrayList<>();

        /** Whole classes hold the suite's own tests, which may do as they please. */
        private final boolean forbidsConsole;

        Outcomes(boolean forbidsConsole) {
            this.forbidsConsole = forbidsConsole;
        }

        @Override
        public void groupFinished(String className, String method, Throwable failure) {
            if (failure != null) {
                byMethod.add(Arrays.asList(method, Failures.outcomeOf(failure)));
            }
        }

        @Override
        public void testStarted(TestName test) {
            Server.progress(Arrays.asList(test.className, test.method));
            NoInput.takeWasRead();
        }

        @Override
        public void testFinished(TestName test, Throwable failure) {
            Throwable counted = forbidsConsole ? orReadingOfConsole(failure) : failure;
            byMethod.add(Arrays.asList(test.method, unlessRefused(Failures.outcomeOf(counted))));
        }

        private static Map<String, Object> unlessRefused(Map<String, Object> outcome) {
            String trip = Notes.takeRefusal();
            if (trip == null) {
                return outcome;
            }
            Map<String, Object> refused = Failures.outcome("refused");
            refused.put("trip", trip);
            return refused;
        }

        @Override
        public void testSkipped(TestName test) {
            byMethod.add(Arrays.asList(test.method, Failures.outcome("skipped")));
        }
    }
}
