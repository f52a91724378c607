package caseharden.runner;

/** How the tests of one request are run. */
final class Manner {
    /** Whether tests that can do without their framework should. */
    final boolean mayBypass;
    /** Whether the mutant has no part in any class-level set-up, so that a slow one may be kept. */
    boolean mayKeepSetUp;
    /** How much longer a late test may go on with a mutant on; 0 for no limit. */
    final long patienceNanos;

    Manner(Fields request) {
        mayBypass = request.flag("bypass");
        mayKeepSetUp = request.flag("keep_set_up");
        patienceNanos = request.number("patience_micros") * 1000;
    }
}
