package caseharden.runner;

import caseharden.protocol.Server;
import caseharden.runner.Realms.Slot;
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
        return realm.handles.computeIfAbsent(
                className + "#" + methodName, key -> new TestHandle(realm, className, methodName));
    }

    /**
     * Runs the test's whole lifecycle, for its first parameter row only, and leaves the switch, the
     * recording and the fuel as they are.
     *
     * @return null if it passed
     */
    public Throwable run(TestHandle test) {
        realms.enter(Slot.LOADED);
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
        if (request.flag("record")) {
            Reach.start();
        }
        Outcomes outcomes = new Outcomes();
        realm.run(selection, outcomes);
        Reach.Snapshot reach = Reach.stop();

        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("outcomes", outcomes.byMethod);
        answer.put("infected", reach.infected);
        return answer;
    }

    private static final class Outcomes implements Listener {
        final List<Object> byMethod = new ArrayList<>();

        @Override
        public void groupFinished(String className, String method, Throwable failure) {
            if (failure != null) {
                byMethod.add(Arrays.asList(method, Failures.outcomeOf(failure)));
            }
        }

        @Override
        public void testStarted(TestName test) {
            Server.progress(Arrays.asList(test.className, test.method));
        }

        @Override
        public void testFinished(TestName test, Throwable failure) {
            byMethod.add(Arrays.asList(test.method, Failures.outcomeOf(failure)));
        }

        @Override
        public void testSkipped(TestName test) {
            byMethod.add(Arrays.asList(test.method, Failures.outcome("skipped")));
        }
    }
}
