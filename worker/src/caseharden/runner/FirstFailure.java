package caseharden.runner;

/** Keeps the first failure of a run. */
final class FirstFailure implements Listener {
    Throwable failure;
    /** Whether any test ran to its end. */
    boolean ran;

    @Override
    public void groupFinished(String className, String method, Throwable thrown) {
        failure = failure == null ? thrown : failure;
    }

    @Override
    public void testFinished(TestName test, Throwable thrown) {
        ran = true;
        failure = failure == null ? thrown : failure;
    }

    @Override
    public boolean hasSeenEnough() {
        return failure != null;
    }
}
