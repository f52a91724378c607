package caseharden.runner;

/**
 * Follows a run of tests. A group is anything with work of its own around tests: a class with its
 * set-up, or a parameterised method with its provider.
 */
public interface Listener {
    default void groupStarted() {}

    /**
     * @param method empty for a class
     * @param failure null unless the group's own work failed
     */
    void groupFinished(String className, String method, Throwable failure);

    default void testStarted(TestName test) {}

    /** @param failure null if the test passed */
    void testFinished(TestName test, Throwable failure);

    /** Ends a test that is disabled, which never started, or one whose assumption did not hold. */
    default void testSkipped(TestName test) {}

    /** Ends a test that was not selected, but that its runner would not leave out. */
    default void unwantedTestFinished() {}

    /** Says that the framework is running tests side by side, so that what happens cannot be put down to one. */
    default void testsOverlap() {}

    /** Whether the remaining tests may be left out. Not every framework can. */
    default boolean hasSeenEnough() {
        return false;
    }
}
