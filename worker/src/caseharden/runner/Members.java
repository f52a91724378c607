package caseharden.runner;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Looks through a test class and all that it inherits from. */
public final class Members {
    private Members() {}

    /** The class, its superclasses and their interfaces, nearest first. */
    public static List<Class<?>> hierarchy(Class<?> type) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> level = type; level != null && level != Object.class; level = level.getSuperclass()) {
            types.add(level);
        }
        for (int i = 0; i < types.size(); i++) {
            for (Class<?> implemented : types.get(i).getInterfaces()) {
                if (!types.contains(implemented)) {
                    types.add(implemented);
                }
            }
        }
        return types;
    }

    /** The methods that were written in the source, nearest first. */
    public static List<Method> methods(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> level : hierarchy(type)) {
            Collections.addAll(methods, level.getDeclaredMethods());
        }
        methods.removeIf(Method::isSynthetic);
        return methods;
    }
}
