package caseharden.runner;

import caseharden.protocol.Server;
import java.lang.management.ManagementFactory;

/**
 * Puts off a request's timeout while libraries are starting up. That can take a new JVM many times as long as the test
 * took in the baseline, where an earlier class may have paid for it.
 */
final class SlowStart {
    private static final long INTERVAL_NANOS = 500_000_000;
    /** Two minutes' worth, since an endless loop can define classes too. */
    private static final int MOST_EXTENSIONS = 240;

    private static final int LEAST_NEW_CLASSES = 10;

    private long sinceLastLook;
    private long request;
    private long classes;
    private int extensions;

    /** @param isMutantWatched whether a start that does not end may be a mutant's doing */
    void tick(long nanos, boolean isMutantWatched) {
        sinceLastLook += nanos;
        if (sinceLastLook < INTERVAL_NANOS) {
            return;
        }
        sinceLastLook = 0;
        long serving = Server.requestBeingServed();
        if (serving != request || serving == 0) {
            request = serving;
            classes = Long.MAX_VALUE;
            extensions = 0;
            return;
        }
        long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
        boolean isStarting = loaded - classes >= LEAST_NEW_CLASSES || (Contexts.isStarting() && !isMutantWatched);
        classes = loaded;
        if (isStarting && extensions++ < MOST_EXTENSIONS) {
            Server.repeatProgress();
        }
    }
}
