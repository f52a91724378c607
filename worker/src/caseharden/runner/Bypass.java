package caseharden.runner;

import caseharden.runner.PlainClass.Phase;
import java.util.List;

/** Runs plain tests of one class without their framework. */
final class Bypass {
    private Bypass() {}

    static void run(Realm realm, List<TestName> tests, Listener listener) {
        String className = tests.get(0).className;
        listener.groupStarted();
        PlainTest first = realm.plainTest(className, tests.get(0).method);
        if (first == null) {
            listener.groupFinished(className, "", new LinkageError("cannot load " + className));
            return;
        }
        Throwable failure = first.owner.run(Phase.BEFORE_ALL, null, null);
        for (TestName test : tests) {
            if (failure != null || listener.hasSeenEnough()) {
                break;
            }
            realm.plainTest(className, test.method).run(test, listener);
            realm.tidyThread();
        }
        failure = first.owner.run(Phase.AFTER_ALL, null, failure);
        listener.groupFinished(className, "", failure == null || Failures.isBrokenAssumption(failure) ? null : failure);
    }
}
