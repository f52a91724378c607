package caseharden.runner;

import caseharden.runner.PlainClass.Phase;
import java.util.List;

/** Runs plain tests of one class without their framework. */
final class Bypass {
    /** When a class stays set up after its tests, for the next ones to use. */
    enum Keep {
        NEVER,
        /** Its tear-down could be what detects the mutant that is on. */
        UNLESS_TEAR_DOWN_MAY_FAIL,
        ALWAYS
    }

    private Bypass() {}

    /**
     * The rows of a method must be next to each other, and in their order. No other class may still
     * be set up.
     */
    static void run(Realm realm, List<TestName> tests, Keep keep, Listener listener) {
        String className = tests.get(0).className;
        listener.groupStarted();
        PlainTest first = realm.plainTest(className, tests.get(0).method);
        if (first == null) {
            listener.groupFinished(className, "", new LinkageError("cannot load " + className));
            return;
        }
        PlainClass owner = first.owner;
        Throwable failure = realm.stillSetUp == owner ? null : owner.run(Phase.BEFORE_ALL, null, null);
        realm.stillSetUp = null;
        for (int start = 0, end; start < tests.size() && failure == null && !listener.hasSeenEnough(); start = end) {
            String method = tests.get(start).method;
            end = start + 1;
            while (end < tests.size() && tests.get(end).method.equals(method)) {
                end++;
            }
            realm.plainTest(className, method).run(realm, tests.subList(start, end), listener);
        }
        boolean mayFail = owner.has(Phase.AFTER_ALL) && !listener.hasSeenEnough();
        if (failure == null && (keep == Keep.ALWAYS || (keep == Keep.UNLESS_TEAR_DOWN_MAY_FAIL && !mayFail))) {
            realm.stillSetUp = owner;
        } else {
            failure = owner.run(Phase.AFTER_ALL, null, failure);
        }
        listener.groupFinished(className, "", failure == null || Failures.isBrokenAssumption(failure) ? null : failure);
    }
}
