package caseharden.runner;

import caseharden.runtime.Initialisers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One loader of the project's classes, with all that is only valid as long as it is. */
final class Realm {
    /** A class that shows a framework to be on the classpath, and our adapter for it. */
    private static final String[] PLATFORM = {"org.junit.platform.launcher.Launcher", "junit.PlatformAdapter"};

    private static final String[] JUNIT4 = {"org.junit.runner.Request", "junit.Junit4Adapter"};
    private static final String[] JUNIT3 = {"junit.framework.TestCase", "junit.Junit3Adapter"};
    private static final String[] TESTNG = {"org.testng.TestNG", "testng.TestngAdapter"};

    final LibraryLoader libraries;
    final ProjectLoader loader;
    final Map<String, TestHandle> handles = new HashMap<>();
    /** By key, the tests that have had their chance to fill caches with no mutant on. */
    final BitSet primed = new BitSet();
    /** The JDK's state as this realm left it; null before it first runs. */
    Globals globals;
    /** The same for the libraries' state. */
    LibraryState libraryState;
    /** Whether they were closed to make way for another realm's. Its static state may still lead to them. */
    boolean hasLostItsContexts;

    /** Null unless it is watched. */
    StaticState statics;
    /** The class that it was made to list the methods of, for as long as no code has run in it. */
    String readyFor;
    /** The class whose slow set-up is being kept for further tests, if any. */
    PlainClass stillSetUp;

    final ProjectClasses classes;

    private final Map<Class<?>, PlainClass> plainClasses = new HashMap<>();
    private List<Framework> frameworks;

    Realm(ProjectClasses classes, LibraryLoader libraries, Variant variant) {
        this.classes = classes;
        this.libraries = libraries;
        loader = new ProjectLoader(classes, libraries, variant);
    }

    /** Call it on the current realm, before any of its code has run. */
    void watchStatics(Set<String> ignored) {
        statics = new StaticState(classes, loader, ignored);
        listenToInitialisers();
    }

    /** Call it with no mutant on. */
    void tearDown() {
        PlainClass owner = stillSetUp;
        stillSetUp = null;
        if (owner != null) {
            owner.run(PlainClass.Phase.AFTER_ALL, null, null);
        }
    }

    void listenToInitialisers() {
        Initialisers.tell(statics == null ? null : statics::initialised);
    }

    boolean canGoOn() {
        return libraries.canServe(loader) && !hasLostItsContexts;
    }

    /** Whether one of its test frameworks may start an application context. */
    boolean mayStartContexts() {
        return libraries.has("org.springframework.test.context.TestContextManager");
    }

    Class<?> load(String className) throws ClassNotFoundException {
        return Class.forName(className, false, loader);
    }

    /** Null unless the test can run without its framework. */
    PlainTest plainTest(String className, String methodName) {
        try {
            Class<?> type = load(className);
            if (!plainClasses.containsKey(type)) {
                plainClasses.put(type, PlainClass.of(type));
            }
            PlainClass plain = plainClasses.get(type);
            return plain == null ? null : plain.test(methodName);
        } catch (ClassNotFoundException | LinkageError unloadable) {
            // The framework will report it.
            return null;
        }
    }

    /** The same, but null for a parameterised test too: only the baseline can vouch for its rows. */
    PlainTest plainTestWithoutRows(String className, String methodName) {
        PlainTest test = plainTest(className, methodName);
        return test == null || test.rows != null ? null : test;
    }

    /** Offers the class to each framework. Whatever keeps it from running is a failure of the class. */
    void run(Selection selection, Listener follower) {
        Listener listener = new EndOfStart(follower);
        Watchdog.get();
        try {
            Class<?> type = load(selection.className);
            for (Framework framework : frameworks()) {
                framework.run(type, selection, listener);
            }
        } catch (Throwable failure) {
            listener.groupStarted();
            listener.groupFinished(selection.className, "", failure);
        } finally {
            tidyThread();
            Contexts.releaseFixedPorts();
        }
    }

    /** Undoes what a test may have done to the thread that runs the next one. */
    void tidyThread() {
        Contexts.endStart();
        Thread.interrupted();
        Thread.currentThread().setContextClassLoader(loader);
    }

    private List<Framework> frameworks() throws ReflectiveOperationException {
        if (frameworks == null) {
            List<Framework> found = new ArrayList<>();
            if (!addAdapter(JUNIT4, found)) {
                addAdapter(JUNIT3, found);
            }
            addAdapter(PLATFORM, found);
            addAdapter(TESTNG, found);
            frameworks = found;
        }
        return frameworks;
    }

    private boolean addAdapter(String[] framework, List<Framework> found) throws ReflectiveOperationException {
        if (!libraries.has(framework[0])) {
            return false;
        }
        Class<?> adapter = libraries.loadShared("caseharden.runner." + framework[1]);
        found.add((Framework) adapter.getConstructor().newInstance());
        return true;
    }
}
