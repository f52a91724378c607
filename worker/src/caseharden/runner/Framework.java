package caseharden.runner;

/** Runs tests through one of the project's own test frameworks. An instance serves one realm. */
public interface Framework {
    /** Does nothing where the class has no selected test of this framework. */
    void run(Class<?> type, Selection selection, Listener listener) throws Exception;
}
