package caseharden.runner;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What libraries keep by name, in static fields, on behalf of the project. A fresh loader must find none of it, and
 * an old one must find its own again.
 */
final class LibraryState {
    /** Each is a class and its field, which holds a map. */
    private static final String[][] REGISTRIES = {
        // The application class of each package.
        {"org.springframework.boot.test.context.AnnotatedClassFinder", "cache"},
        {"org.springframework.boot.test.context.SpringBootConfigurationFinder", "cache"},
        // Databases in memory.
        {"org.h2.engine.Engine", "DATABASES"},
        {"org.hsqldb.DatabaseManager", "memDatabaseMap"},
        {"org.hsqldb.DatabaseManager", "databaseIDMap"},
    };

    private static final String TOMCAT_URLS = "org.apache.catalina.webresources.TomcatURLStreamHandlerFactory";

    /** By registry, a copy of what it held. */
    private final Map<Object, Object> contents = new IdentityHashMap<>();

    /** Takes it out of the libraries. */
    LibraryState(LibraryLoader libraries) {
        for (String[] place : REGISTRIES) {
            Class<?> owner = libraries.loadedSoFar(place[0]);
            try {
                if (owner != null) {
                    Field field = owner.getDeclaredField(place[1]);
                    field.setAccessible(true);
                    takeOut(field.get(null));
                }
            } catch (ReflectiveOperationException | RuntimeException | LinkageError ofAnotherVersion) {
                // Loaders share it then, and a failure that this causes is caught by its control.
            }
        }
    }

    private void takeOut(Object registry) throws ReflectiveOperationException {
        // HSQLDB has maps of its own, with the same methods.
        Object copy = registry instanceof Map ? new LinkedHashMap<>() : registry.getClass().getConstructor().newInstance();
        move(registry, copy);
        contents.put(registry, copy);
    }

    /** Puts it back. */
    void restore() {
        for (Map.Entry<Object, Object> content : contents.entrySet()) {
            try {
                move(content.getValue(), content.getKey());
            } catch (ReflectiveOperationException error) {
                throw new IllegalStateException("cannot put back what could be taken out", error);
            }
        }
    }

    private static void move(Object from, Object to) throws ReflectiveOperationException {
        Class<?> type = to instanceof Map ? Map.class : to.getClass();
        for (Method method : type.getMethods()) {
            if (method.getName().equals("putAll")
                    && method.getParameterCount() == 1
                    && method.getParameterTypes()[0].isInstance(from)) {
                method.invoke(to, from);
                type.getMethod("clear").invoke(from);
                return;
            }
        }
        throw new NoSuchMethodException(type.getName() + ".putAll");
    }

    /** A JVM takes only one factory of URL handlers, and Tomcat would not start if its own were refused. */
    static void handOver(LibraryLoader old, LibraryLoader fresh) {
        try {
            if (old.loadedSoFar(TOMCAT_URLS) != null) {
                fresh.loadShared(TOMCAT_URLS).getMethod("disable").invoke(null);
            }
        } catch (ReflectiveOperationException | LinkageError ofAnotherVersion) {
            // Its tests fail their control here, and get a new JVM.
        }
    }
}
