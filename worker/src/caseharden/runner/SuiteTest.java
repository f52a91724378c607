package caseharden.runner;

/** A test of the suite, with what the baseline learnt about running it. */
final class SuiteTest {
    /** What requests call it. */
    final int key;

    final TestName name;
    /** The class to offer to the framework. For a nested test that is the outermost one. */
    final String root;
    /** Whether it runs without its framework. */
    final boolean bypass;
    /** Whether its first run in a loader does work that later ones do not. */
    final boolean fillsCaches;
    /** Whether the set-up of its class is worth keeping from one mutant to the next. */
    final boolean hasSlowSetUp;

    final long fuel;
    /** Beyond this it is late. */
    final long nanos;

    SuiteTest(Fields fields) {
        key = (int) fields.number("key");
        name = nameOf(fields);
        root = fields.text("root");
        bypass = fields.flag("bypass");
        fillsCaches = fields.flag("fills_caches");
        hasSlowSetUp = fields.flag("slow_set_up");
        fuel = fields.number("fuel");
        nanos = fields.number("micros") * 1000;
    }

    static TestName nameOf(Fields fields) {
        String method = fields.text("method");
        return new TestName(fields.text("framework"), fields.text("id"), fields.text("class"), method, method);
    }
}
