package caseharden.runtime;

/** Stands in for the system's clock in a JVM that is to live on another date. It runs at the usual pace. */
public final class Clock {
    private static final long SHIFT = Long.getLong("caseharden.clock.shift", 0);
    /** The JDK's own limit, beyond which its caller asks again with a nearer offset. */
    private static final long MOST_SECONDS = 1L << 32;

    private Clock() {}

    public static long currentTimeMillis() {
        return System.currentTimeMillis() + SHIFT;
    }

    /** The nanoseconds since a second of the epoch, as {@code java.time} asks for them from JDK 9 on. */
    public static long getNanoTimeAdjustment(long offsetSeconds) {
        long millis = currentTimeMillis() - offsetSeconds * 1000;
        return Math.abs(millis / 1000) >= MOST_SECONDS ? -1 : millis * 1_000_000;
    }
}
