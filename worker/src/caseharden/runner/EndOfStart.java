package caseharden.runner;

/** Passes a framework's events on, each of which shows that it is done with starting a context. */
final class EndOfStart implements Listener {
    private final Listener listener;

    EndOfStart(Listener listener) {
        this.listener = listener;
    }

    private Listener next() {
        Contexts.endStart();
        return listener;
    }

    @Override
    public void groupStarted() {
        next().groupStarted();
    }

    @Override
    public void groupFinished(String className, String method, Throwable failure) {
        next().groupFinished(className, method, failure);
    }

    @Override
    public void testStarted(TestName test) {
        next().testStarted(test);
    }

    @Override
    public void testFinished(TestName test, Throwable failure) {
        next().testFinished(test, failure);
    }

    @Override
    public void testSkipped(TestName test) {
        next().testSkipped(test);
    }

    @Override
    public void unwantedTestFinished() {
        next().unwantedTestFinished();
    }

    @Override
    public void testsOverlap() {
        listener.testsOverlap();
    }

    @Override
    public boolean hasSeenEnough() {
        return listener.hasSeenEnough();
    }
}
