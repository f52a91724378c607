package caseharden.runner;

import caseharden.runtime.Entries;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * Notices when a static field of a main class, or an object that it holds, is no longer as the
 * class's initialiser left it. A mutant that does this could hide the next one from its tests.
 */
final class StaticState {
    private final ProjectClasses classes;
    private final ClassLoader loader;
    /** As {@code class#field}, those that the suite changes even without a mutant. */
    private final Set<String> ignored;

    private final BitSet seen = new BitSet();
    private final List<Imprint> imprints = new ArrayList<>();

    StaticState(ProjectClasses classes, ClassLoader loader, Set<String> ignored) {
        this.classes = classes;
        this.loader = loader;
        this.ignored = ignored;
    }

    /** Called as a class's initialiser ends, on its thread. */
    synchronized void initialised(int classNo) {
        add(classNo, true);
    }

    /** The fields that have changed. None is reported twice. Call it before the entries are taken. */
    synchronized List<String> takeChanges() {
        for (int classNo = seen.nextClearBit(0); classNo < classes.count(); classNo = seen.nextClearBit(classNo + 1)) {
            if (Entries.include(classNo)) {
                add(classNo, false);
            }
        }
        List<String> changed = Collections.emptyList();
        for (int i = imprints.size() - 1; i >= 0; i--) {
            if (!imprints.get(i).stillHolds()) {
                changed = new ArrayList<>(changed);
                changed.add(imprints.remove(i).name);
            }
        }
        return changed;
    }

    /** A class without an initialiser starts with zero or null in every field that is no constant. */
    private void add(int classNo, boolean hasInitialiser) {
        seen.set(classNo);
        try {
            Class<?> type = Class.forName(classes.nameOf(classNo), false, loader);
            for (Field field : type.getDeclaredFields()) {
                int modifiers = field.getModifiers();
                boolean isFinal = Modifier.isFinal(modifiers);
                if (!Modifier.isStatic(modifiers)
                        || field.isSynthetic()
                        || (isFinal && (!hasInitialiser || field.getType().isPrimitive()))) {
                    continue;
                }
                Imprint imprint = new Imprint(type.getName() + "#" + field.getName(), loader);
                if (!ignored.contains(imprint.name)) {
                    field.setAccessible(true);
                    imprint.take(field, hasInitialiser ? field.get(null) : initialValue(field.getType()));
                }
                if (imprint.canChange()) {
                    imprints.add(imprint);
                }
            }
        } catch (ReflectiveOperationException | LinkageError | RuntimeException | StackOverflowError unreadable) {
            // Its fields go unwatched. A failure that they cause is still caught by its control.
        }
    }

    private static Object initialValue(Class<?> type) {
        return Array.get(Array.newInstance(type, 1), 0);
    }
}
