package caseharden.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Notices threads that a mutant left running. They would burn the next one's fuel and hit its switch. */
final class StrayThreads {
    /** How long a new thread has to end or come to rest. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final List<Thread> before = threads();
    private final Set<String> usualKinds;

    /** @param usualKinds those that the suite leaves behind without any mutant, such as a cache's evictor */
    StrayThreads(Set<String> usualKinds) {
        this.usualKinds = usualKinds;
    }

    List<String> kindsOfNewOnes() {
        List<String> kinds = new ArrayList<>();
        for (Thread thread : threads()) {
            if (!before.contains(thread)) {
                kinds.add(kindOf(thread));
            }
        }
        return kinds;
    }

    private static String kindOf(Thread thread) {
        return "thread " + thread.getName().replaceAll("[0-9]+", "");
    }

    /** An idle pool, or a thread that waits for input, is not running. */
    boolean areRunning() {
        long start = System.nanoTime();
        while (isAnyNewOneBusy()) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                return true;
            }
            LockSupport.parkNanos(PATIENCE_NANOS / 200);
        }
        return false;
    }

    private boolean isAnyNewOneBusy() {
        for (Thread thread : threads()) {
            if (!before.contains(thread) && isBusy(thread)) {
                return true;
            }
        }
        return false;
    }

    private boolean isBusy(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        if (stack.length == 0) {
            return false;
        }
        boolean asleep = stack[0].getMethodName().startsWith("sleep") && !usualKinds.contains(kindOf(thread));
        return asleep || (thread.getState() == Thread.State.RUNNABLE && !stack[0].isNativeMethod());
    }

    private static List<Thread> threads() {
        return threadsOf(Thread.currentThread().getThreadGroup());
    }

    static List<Thread> threadsOf(ThreadGroup group) {
        Thread[] threads = new Thread[group.activeCount() + 8];
        return Arrays.asList(threads).subList(0, group.enumerate(threads));
    }
}
