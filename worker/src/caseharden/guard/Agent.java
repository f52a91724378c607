package caseharden.guard;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Puts the guard in place before any other code runs, by swapping in the JDK's classes as the
 * patcher left them. It registers no transformer, which would slow the loading of every class.
 */
public final class Agent {
    private Agent() {}

    /** @param policyFile a pack of the settings that {@link Policy} reads */
    public static void premain(String policyFile, Instrumentation jvm)
            throws IOException, ReflectiveOperationException, UnmodifiableClassException {
        Policy policy = new Policy(Pack.read(policyFile));
        Policy.current = policy;
        Notes.open(policy.notesFile);
        introduceToTheJdk(jvm);
        List<ClassDefinition> patched = new ArrayList<>();
        for (Pack.Entry entry : Pack.read(policy.patchedClassesFile)) {
            patched.add(new ClassDefinition(Class.forName(entry.name, false, null), entry.bytes));
        }
        jvm.redefineClasses(patched.toArray(new ClassDefinition[0]));
    }

    /** Lets java.base call the guard, and the guard alone look into two of its packages. */
    private static void introduceToTheJdk(Instrumentation jvm) throws ReflectiveOperationException {
        Class<?> module;
        try {
            module = Class.forName("java.lang.Module");
        } catch (ClassNotFoundException javaEight) {
            return;
        }
        Object base = Class.class.getMethod("getModule").invoke(Object.class);
        Set<Object> guard =
                Collections.singleton(Class.class.getMethod("getModule").invoke(Agent.class));
        Map<String, Set<Object>> opened = new HashMap<>();
        opened.put("java.net", guard);
        opened.put("sun.nio.fs", guard);
        Instrumentation.class
                .getMethod("redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(
                        jvm,
                        base,
                        guard,
                        Collections.emptyMap(),
                        opened,
                        Collections.emptySet(),
                        Collections.emptyMap());
    }
}
