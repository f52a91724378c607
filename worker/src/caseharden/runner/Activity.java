package caseharden.runner;

import java.util.List;

/** Samples what the threads of the suite are doing while it runs in the baseline. */
final class Activity {
    /** For about how long all of them have waited, and so left a core idle. */
    volatile long idleNanos;
    /** How many samples found several new threads, whose counts of fuel race. */
    volatile int crowdedSamples;

    private final ThreadGroup group = Thread.currentThread().getThreadGroup();
    private final int threadsAtFirst = group.activeCount();

    /** Called by one thread only. */
    void sample(long intervalNanos) {
        List<Thread> threads = StrayThreads.threadsOf(group);
        boolean isIdle = true;
        for (Thread thread : threads) {
            isIdle &= thread.getState() != Thread.State.RUNNABLE;
        }
        idleNanos += isIdle ? intervalNanos : 0;
        crowdedSamples += threads.size() > threadsAtFirst + 1 ? 1 : 0;
    }
}
