package caseharden.runner;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;

/**
 * What the threads of a test have used since the JVM last loaded a class. Loading shows a library
 * that is starting up, which in the baseline an earlier test may have paid for.
 */
final class Consumption {
    static final long MOST_BYTES = Math.max(1L << 30, Runtime.getRuntime().maxMemory());

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Of the busiest thread. */
    long processorNanos;

    long allocatedBytes;
    /** For how long every thread has waited with no time limit. */
    long standstillNanos;

    private final ThreadGroup group;
    /** By thread, its processor time and its allocations when it was first seen. */
    private final Map<Thread, long[]> origins = new HashMap<>();

    private long classesLoaded;
    private long lastMovement;

    Consumption(ThreadGroup group) {
        this.group = group;
    }

    // Its replacement came only with Java 19.
    @SuppressWarnings("deprecation")
    void update() {
        long now = System.nanoTime();
        long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
        if (loaded != classesLoaded) {
            classesLoaded = loaded;
            origins.clear();
            lastMovement = now;
        }
        processorNanos = 0;
        allocatedBytes = 0;
        for (Thread thread : StrayThreads.threadsOf(group)) {
            long[] used = {THREADS.getThreadCpuTime(thread.getId()), THREADS.getThreadAllocatedBytes(thread.getId())};
            long[] origin = origins.computeIfAbsent(thread, unseen -> used);
            processorNanos = Math.max(processorNanos, used[0] - origin[0]);
            allocatedBytes += Math.max(0, used[1] - origin[1]);
            Thread.State state = thread.getState();
            if (state != Thread.State.WAITING && state != Thread.State.BLOCKED) {
                lastMovement = now;
            }
        }
        standstillNanos = now - lastMovement;
    }
}
