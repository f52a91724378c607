package caseharden.runner;

import caseharden.runtime.Entries;
import caseharden.runtime.Initialisers;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Notices when a static field, or an object that it holds, changes after its class's initialiser has
 * run. What a run leaves there could hide the next mutant from its tests. The beans of an application
 * context and the tables of its database last as long, so they are watched too.
 *
 * <p>It holds no lock, since reading a field waits for any thread that is initialising its class.
 */
final class StaticState {
    private final ProjectClasses classes;
    private final ClassLoader loader;
    /** As {@code class#field}, those that the suite changes even without a mutant. */
    private final Set<String> ignored;

    /** By main class, 1 once it is watched. */
    private final AtomicIntegerArray seen;

    private final Set<Class<?>> seenTestClasses = new HashSet<>();
    private final Queue<Imprint> imprints = new ConcurrentLinkedQueue<>();
    private final Queue<Tables> databases = new ConcurrentLinkedQueue<>();
    private Globals globals = new Globals();

    StaticState(ProjectClasses classes, ClassLoader loader, Set<String> ignored) {
        this.classes = classes;
        this.loader = loader;
        this.ignored = ignored;
        seen = new AtomicIntegerArray(classes.count());
    }

    /** Called as a main class's initialiser ends, on its thread. */
    void initialised(int classNo) {
        addMainClass(classNo, true);
    }

    /** Test classes do not report their initialisers, so the caller vouches that these have run. */
    void addTestClass(Class<?> type) {
        for (Class<?> level = type; level.getClassLoader() == loader; level = level.getSuperclass()) {
            if (seenTestClasses.add(level)) {
                add(level, true);
            }
        }
    }

    /** Called once their context has started. */
    void addBeans(Map<String, Object> beans) {
        beans.forEach((name, bean) -> {
            Tables tables = Tables.of(bean);
            if (tables != null) {
                databases.add(tables);
            } else if (!ignored.contains("bean " + name)) {
                addBean(new Imprint("bean " + name, null, loader), bean);
            }
        });
    }

    private void addBean(Imprint imprint, Object bean) {
        try {
            imprint.take(bean);
            if (imprint.canChange()) {
                imprints.add(imprint);
            }
        } catch (IllegalAccessException | LinkageError | RuntimeException unreadable) {
            // It goes unwatched. A failure that it causes is still caught by its control.
        }
    }

    /** The fields, beans, tables and JDK settings that have changed since the last call. Call it before the entries are taken. */
    List<String> takeChanges() {
        List<String> changed = globals.changes();
        if (!changed.isEmpty()) {
            globals = new Globals();
            changed.removeAll(ignored);
        }
        if (Initialisers.areRunning()) {
            return changed;
        }
        for (int classNo = 0; classNo < seen.length(); classNo++) {
            if (Entries.include(classNo) && seen.get(classNo) == 0) {
                addMainClass(classNo, false);
            }
        }
        for (Imprint imprint : imprints) {
            if (!imprint.stillHolds()) {
                changed.add(imprint.name);
                imprint.takeAgain();
            }
        }
        for (Tables database : databases) {
            List<String> tables = database.takeChanges();
            if (tables == null) {
                databases.remove(database);
            } else {
                tables.removeAll(ignored);
                changed.addAll(tables);
            }
        }
        return changed;
    }

    private void addMainClass(int classNo, boolean hasInitialiser) {
        seen.set(classNo, 1);
        try {
            add(Class.forName(classes.nameOf(classNo), false, loader), hasInitialiser);
        } catch (ClassNotFoundException | LinkageError ofAnotherLoader) {
            // A thread that an earlier loader left behind has entered it.
        }
    }

    /** A class without an initialiser starts with zero or null in every field that is no constant. */
    private void add(Class<?> type, boolean hasInitialiser) {
        try {
            for (Field field : type.getDeclaredFields()) {
                int modifiers = field.getModifiers();
                String name = type.getName() + "#" + field.getName();
                if (!Modifier.isStatic(modifiers)
                        || field.isSynthetic()
                        || (Modifier.isFinal(modifiers) && (!hasInitialiser || field.getType().isPrimitive()))
                        || ignored.contains(name)) {
                    continue;
                }
                field.setAccessible(true);
                Imprint imprint = new Imprint(name, field, loader);
                imprint.take(hasInitialiser ? field.get(null) : Array.get(Array.newInstance(field.getType(), 1), 0));
                if (imprint.canChange()) {
                    imprints.add(imprint);
                }
            }
        } catch (IllegalAccessException | LinkageError | RuntimeException | StackOverflowError unreadable) {
            // Its fields go unwatched. A failure that they cause is still caught by its control.
        }
    }
}
