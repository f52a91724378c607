package caseharden.runner;

import caseharden.runtime.Initialisers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The application contexts that a test framework starts once, and keeps for later tests.
 *
 * <p>Starting one counts as an initialiser, since its work outlives the test that set it off. Only one
 * realm has any at a time: they hold ports, names and threads, of which the JVM has only one set.
 */
public final class Contexts {
    /** Implemented beside the framework. */
    public interface Context {
        /** Whether it has started, and has not been closed. */
        boolean isActive();

        /** Its singletons by name, without their proxies. */
        Map<String, Object> beans();

        boolean holdsFixedPort();

        /** Also makes the framework forget all its contexts. */
        void close();
    }

    /** What a closed context is taken to weigh, in classes, for as long as something holds on to its loader. */
    private static final int WEIGHT = 500;

    /** The oldest first. */
    private static final List<Context> OPEN = new ArrayList<>();

    private static final List<Context> STARTING = new ArrayList<>();

    private static volatile boolean isStarting;
    private static volatile Realm current;
    /** The realm whose classes the open contexts are made of. */
    private static Realm owner;

    private static int startedCount;

    private Contexts() {}

    public static ClassLoader currentLoader() {
        return current.loader;
    }

    /** Called before the context makes its first bean. */
    public static synchronized void starting(Context context) {
        if (owner != current) {
            if (owner != null) {
                owner.hasLostItsContexts = true;
                closeAll();
            }
            owner = current;
            owner.loader.classCount.addAndGet(WEIGHT);
        }
        OPEN.removeIf(old -> !old.isActive() && !STARTING.contains(old));
        OPEN.add(context);
        STARTING.add(context);
        startedCount++;
        if (!isStarting) {
            isStarting = true;
            Initialisers.beginLastingWork();
        }
    }

    /** A framework does not say when it is done with a start, so whatever it reports next stands for that. */
    static void endStart() {
        if (isStarting) {
            watchNewOnes();
        }
    }

    private static synchronized void watchNewOnes() {
        if (!isStarting) {
            return;
        }
        isStarting = false;
        Initialisers.endLastingWork();
        try {
            for (Context context : STARTING) {
                if (owner.statics != null && context.isActive()) {
                    owner.statics.addBeans(context.beans());
                }
            }
        } catch (RuntimeException | LinkageError unreadable) {
            // They go unwatched. A failure that they cause is still caught by its control.
        }
        STARTING.clear();
    }

    static boolean isStarting() {
        return isStarting;
    }

    /** How many have been started in this JVM. */
    static synchronized int startedCount() {
        return startedCount;
    }

    /** Closes the contexts of a realm that has been dropped. Call it with no mutant on. */
    static synchronized void keepOnlyThoseOf(Collection<Realm> kept) {
        if (owner != null && !kept.contains(owner)) {
            closeAll();
        }
    }

    static void belongFromNowTo(Realm realm) {
        current = realm;
    }

    /** Other runners need the port as soon as this one's turn is over. */
    static synchronized void releaseFixedPorts() {
        for (Context context : OPEN) {
            if (context.isActive() && context.holdsFixedPort()) {
                owner.loader.notePortOrLock();
                closeAll();
                return;
            }
        }
    }

    private static void closeAll() {
        while (!OPEN.isEmpty()) {
            try {
                OPEN.remove(OPEN.size() - 1).close();
            } catch (RuntimeException | Error thrownByABean) {
                // Under the build this happens as the JVM ends, and fails no test.
            }
        }
        owner = null;
    }
}
