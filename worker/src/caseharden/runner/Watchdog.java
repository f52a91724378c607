package caseharden.runner;

import caseharden.protocol.Server;
import caseharden.runtime.Fuel;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends a test that fuel would end too late or never: one that spends its time inside a library, or
 * waits for what will not come. It goes by what the test's threads use, so a busy machine does not
 * set it off.
 */
final class Watchdog extends Thread {
    /** Why a test was ended. */
    enum Stall {
        /** It has allocated more than the whole heap holds, which no one-time start-up does. */
        CHURNS,
        COMPUTES,
        WAITS
    }

    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    /** Most tests end before this, and are never measured. */
    private static final int TICKS_UNMEASURED = 3;
    /** After this, a test that was told to end takes the JVM with it. */
    private static final int TICKS_TO_END = 12;

    private static Watchdog instance;

    /** If not null, it is sampled on every tick. */
    volatile Activity activity;

    private final Thread tester;
    private final SlowStart slowStart = new SlowStart();
    private long step;
    private boolean watching;
    private long lateAfterNanos;
    private long patienceNanos;
    private Stall stall;

    private Watchdog(Thread tester) {
        super(tester.getThreadGroup().getParent(), "caseharden-watchdog");
        this.tester = tester;
        setDaemon(true);
        setContextClassLoader(null);
    }

    /** To be called by the thread that runs the tests. */
    static Watchdog get() {
        if (instance == null) {
            instance = new Watchdog(Thread.currentThread());
            instance.start();
        }
        return instance;
    }

    /** Watches a test, or the set-up between two, until {@link #rest}. */
    synchronized void watch(long lateAfter, long patience) {
        step++;
        watching = true;
        lateAfterNanos = lateAfter;
        patienceNanos = patience;
    }

    /** Returns why the watched step was ended, or null. */
    synchronized Stall rest() {
        Stall found = stall;
        watching = false;
        stall = null;
        return found;
    }

    @Override
    public void run() {
        long seen = -1;
        int ticks = 0;
        int ticksSinceStall = 0;
        Consumption consumption = null;
        while (true) {
            LockSupport.parkNanos(TICK_NANOS);
            sampleActivity();
            long current = watchedStep();
            if (current != seen || current < 0) {
                seen = current;
                ticks = 0;
                ticksSinceStall = 0;
                consumption = null;
            } else if (++ticks >= TICKS_UNMEASURED) {
                try {
                    consumption = consumption == null ? new Consumption(tester.getThreadGroup()) : consumption;
                    consumption.update();
                    if (endIfStalled(seen, consumption) && ++ticksSinceStall > TICKS_TO_END) {
                        Server.progress("stalled");
                        Runtime.getRuntime().halt(1);
                    }
                } catch (OutOfMemoryError | LinkageError | RuntimeException cannotMeasure) {
                    // The clock outside the JVM still holds.
                    ticks = Integer.MIN_VALUE;
                }
            }
        }
    }

    private void sampleActivity() {
        Activity sampled = activity;
        try {
            if (sampled != null) {
                sampled.sample(TICK_NANOS);
            }
            slowStart.tick(TICK_NANOS, watchedStep() >= 0);
        } catch (OutOfMemoryError | LinkageError | RuntimeException spoiltByATest) {
            // One sample fewer does no harm.
        }
    }

    private synchronized long watchedStep() {
        return watching ? step : -1;
    }

    private synchronized boolean endIfStalled(long measuredStep, Consumption consumption) {
        if (watchedStep() != measuredStep) {
            return false;
        }
        if (stall == null) {
            stall = diagnose(consumption);
        }
        if (stall != null) {
            // Again on every tick, since the tank is not synchronised and an interrupt can be swallowed.
            Fuel.drain();
            tester.interrupt();
        }
        return stall != null;
    }

    private Stall diagnose(Consumption used) {
        if (used.processorNanos > lateAfterNanos && used.allocatedBytes > Consumption.MOST_BYTES) {
            return Stall.CHURNS;
        }
        if (used.processorNanos > lateAfterNanos + patienceNanos) {
            return Stall.COMPUTES;
        }
        return used.standstillNanos > lateAfterNanos + patienceNanos ? Stall.WAITS : null;
    }
}
