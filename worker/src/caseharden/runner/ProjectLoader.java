package caseharden.runner;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Defines one variant of the project's main and test classes. Dropping it drops their static state. */
final class ProjectLoader extends URLClassLoader {
    /** Code that names one of these can claim something of which the machine has only one. */
    private static final Set<String> PORTS_AND_LOCKS = new HashSet<>(Arrays.asList(
            "java.net.ServerSocket",
            "java.net.DatagramSocket",
            "java.net.MulticastSocket",
            "java.nio.channels.ServerSocketChannel",
            "java.nio.channels.AsynchronousServerSocketChannel",
            "java.nio.channels.DatagramChannel",
            "java.nio.channels.FileLock",
            "java.rmi.registry.LocateRegistry",
            "javax.net.ServerSocketFactory",
            "com.sun.net.httpserver.HttpServer",
            "com.sun.net.httpserver.HttpsServer"));

    static {
        registerAsParallelCapable();
    }

    /** Outlives the loader, so that what it holds can be counted without keeping it alive. */
    final AtomicInteger classCount = new AtomicInteger();

    /** The classes that it has defined, or has been asked for as resources. */
    final Set<String> used = ConcurrentHashMap.newKeySet();

    private final ProjectClasses classes;
    private final LibraryLoader libraries;
    private final Variant variant;
    private final Set<String> packages = ConcurrentHashMap.newKeySet();
    private volatile boolean usesPortsOrLocks;
    private volatile boolean listsClasses;

    ProjectLoader(ProjectClasses classes, LibraryLoader libraries, Variant variant) {
        super(classes.roots, libraries);
        this.classes = classes;
        this.libraries = libraries;
        this.variant = variant;
    }

    boolean usesPortsOrLocks() {
        return usesPortsOrLocks;
    }

    void notePortOrLock() {
        usesPortsOrLocks = true;
    }

    /** Whether it was asked for a package's folder, through which any class can be read. */
    boolean listsClasses() {
        return listsClasses;
    }

    void noteResource(String name) {
        if (name.endsWith(".class")) {
            used.add(name.substring(0, name.length() - ".class".length()).replace('/', '.'));
        } else if (name.indexOf('.') < 0 || name.equals(".")) {
            listsClasses = listsClasses || classes.isFolderOfClasses(name);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> own = loadOwn(name);
        if (own != null) {
            return own;
        }
        if (PORTS_AND_LOCKS.contains(name)) {
            notePortOrLock();
        }
        // A library may have defined a proxy here.
        Class<?> known = findLoadedClass(name);
        return known == null ? libraries.loadShared(name) : known;
    }

    /** Null for a class that is not the project's. */
    Class<?> loadOwn(String name) {
        if (name.startsWith("java.")) {
            return null;
        }
        ProjectClasses.Original original = classes.original(name);
        if (original == null && !variant.replacements.containsKey(name)) {
            return null;
        }
        byte[] bytes = variant.bytesOf(name, classes);
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            return original == null
                    ? define(name, bytes, new CodeSource(classes.roots[0], (CodeSigner[]) null))
                    : define(name, bytes == null ? original.bytes : bytes, original.source);
        }
    }

    private Class<?> define(String name, byte[] bytes, CodeSource source) {
        String packageName = ProjectClasses.packageOf(name);
        // Java 8 leaves this to the loader.
        if (!packageName.isEmpty() && packages.add(packageName)) {
            try {
                definePackage(packageName, null, null, null, null, null, null, null);
            } catch (IllegalArgumentException definedAlready) {
                // The package is there, which is all that is wanted.
            }
        }
        classCount.incrementAndGet();
        used.add(name);
        return defineClass(name, bytes, 0, bytes.length, source);
    }

    @Override
    public URL getResource(String name) {
        URL found = libraries.getResource(name);
        return found == null && name.endsWith(".class") ? inMemory(name) : found;
    }

    /** Spring reads a test class's file, and a new class has none. */
    private URL inMemory(String name) {
        byte[] bytes = variant.replacements.get(name.replaceAll("\\.class$", "").replace('/', '.'));
        URLStreamHandler handler = new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL url) {
                return new URLConnection(url) {
                    @Override
                    public void connect() {}

                    @Override
                    public InputStream getInputStream() {
                        return new ByteArrayInputStream(bytes);
                    }
                };
            }
        };
        try {
            return bytes == null ? null : withHandler(name, handler);
        } catch (MalformedURLException unnameable) {
            return null;
        }
    }

    /** Java 8 has no other way. */
    @SuppressWarnings("deprecation")
    private static URL withHandler(String name, URLStreamHandler handler) throws MalformedURLException {
        return new URL("memory", null, -1, "/" + name, handler);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        return libraries.getResources(name);
    }

    /** Code that closes whatever a getter gives it can get here from any class. No test would be found again. */
    @Override
    public void close() {}
}
