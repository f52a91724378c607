package caseharden.runner;

import caseharden.runner.PlainClass.Phase;
import java.util.List;

/** Runs plain tests of one class without their framework. */
final class Bypass {
    private Bypass() {}

    /** The rows of a method must be next to each other, and in their order. */
    static void run(Realm realm, List<TestName> tests, Listener listener) {
        String className = tests.get(0).className;
        listener.groupStarted();
        PlainTest first = realm.plainTest(className, tests.get(0).method);
        if (first == null) {
            listener.groupFinished(className, "", new LinkageError("cannot load " + className));
            return;
        }
        Throwable failure = first.owner.run(Phase.BEFORE_ALL, null, null);
        for (int start = 0, end; start < tests.size() && failure == null && !listener.hasSeenEnough(); start = end) {
            String method = tests.get(start).method;
            end = start + 1;
            while (end < tests.size() && tests.get(end).method.equals(method)) {
                end++;
            }
            realm.plainTest(className, method).run(realm, tests.subList(start, end), listener);
        }
        failure = first.owner.run(Phase.AFTER_ALL, null, failure);
        listener.groupFinished(className, "", failure == null || Failures.isBrokenAssumption(failure) ? null : failure);
    }
}
