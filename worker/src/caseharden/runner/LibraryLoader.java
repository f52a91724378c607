package caseharden.runner;

import caseharden.guard.NetworkGuard;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Holds the project's libraries, so that they stay compiled while project loaders come and go.
 *
 * <p>A library may ask its own loader for one of the project's classes. It gets the current one,
 * and the JVM remembers that answer for good. From then on this loader is bound to that project
 * loader, and any other needs new libraries.
 */
final class LibraryLoader extends URLClassLoader {
    /** These link against the project's test framework, so they are defined beside it. */
    private static final String[] ADAPTERS = {
        "caseharden.runner.junit.", "caseharden.runner.testng.", "caseharden.runner.spring."
    };

    private static final ClassLoader SYSTEM = ClassLoader.getSystemClassLoader();

    static {
        registerAsParallelCapable();
    }

    /** Outlives the loader, so that what it holds can be counted without keeping it alive. */
    final AtomicInteger classCount = new AtomicInteger();

    private final Map<String, List<URL>> configurationFiles = new ConcurrentHashMap<>();
    private volatile ProjectLoader current;
    private volatile ProjectLoader boundTo;

    /** The system loader has the whole classpath. It serves resources, but none of these classes. */
    LibraryLoader(URL[] libraries) {
        super(libraries, SYSTEM);
    }

    void serve(ProjectLoader project) {
        current = project;
    }

    boolean isUnbound() {
        return boundTo == null;
    }

    boolean canServe(ProjectLoader project) {
        return boundTo == null || boundTo == project;
    }

    boolean has(String className) {
        return findResource(className.replace('.', '/') + ".class") != null;
    }

    /** Null for a class that nothing has needed yet. */
    Class<?> loadedSoFar(String className) {
        return findLoadedClass(className);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        ProjectLoader project = current;
        Class<?> own = project == null ? null : project.loadOwn(name);
        if (own == null) {
            return loadShared(name);
        }
        boundTo = project;
        return own;
    }

    /** Loads a class of the JDK, of a library, or of ours. */
    Class<?> loadShared(String name) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            for (String adapters : ADAPTERS) {
                if (name.startsWith(adapters)) {
                    return defineAdapter(name);
                }
            }
            if (name.startsWith("java.") || name.startsWith("caseharden.")) {
                return SYSTEM.loadClass(name);
            }
            try {
                return SYSTEM.getParent().loadClass(name);
            } catch (ClassNotFoundException notInTheJdk) {
                return loadLibraryClass(name);
            }
        }
    }

    private Class<?> loadLibraryClass(String name) throws ClassNotFoundException {
        NetworkGuard.loadLibraryClass(name, this);
        try {
            Class<?> found = findClass(name);
            classCount.incrementAndGet();
            return found;
        } catch (ClassNotFoundException notInALibrary) {
            // An agent adds its classes to the system loader alone.
            return SYSTEM.loadClass(name);
        }
    }

    private Class<?> defineAdapter(String name) throws ClassNotFoundException {
        URL url = SYSTEM.getResource(name.replace('.', '/') + ".class");
        if (url == null) {
            throw new ClassNotFoundException(name);
        }
        try {
            byte[] bytes = ProjectClasses.read(url);
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException error) {
            throw new ClassNotFoundException(name, error);
        }
    }

    private void noteResource(String name) {
        ProjectLoader project = current;
        if (project != null) {
            project.noteResource(name);
        }
    }

    @Override
    public URL getResource(String name) {
        noteResource(name);
        return SYSTEM.getResource(name);
    }

    /** A framework searches every jar for its configuration on each run, so those answers are kept. */
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        noteResource(name);
        if (!name.startsWith("META-INF/services/org.junit.")
                && !name.startsWith("META-INF/services/org.testng.")
                && !name.equals("junit-platform.properties")) {
            return SYSTEM.getResources(name);
        }
        List<URL> found = configurationFiles.get(name);
        if (found == null) {
            found = new ArrayList<>(Collections.list(SYSTEM.getResources(name)));
            configurationFiles.put(name, found);
        }
        return Collections.enumeration(found);
    }

    /** Code that closes whatever a getter gives it can get here from any class. No test would be found again. */
    @Override
    public void close() {}
}
