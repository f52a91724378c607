package caseharden.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Reads a test framework's annotations by name, since we do not share its loader. */
final class Annotations {
    /** These label, order or pick tests, and change nothing in how one runs. */
    private static final Set<String> LABELS = new HashSet<>(Arrays.asList(
            "org.junit.FixMethodOrder",
            "org.junit.experimental.categories.Category",
            "org.junit.jupiter.api.DisplayName",
            "org.junit.jupiter.api.DisplayNameGeneration",
            "org.junit.jupiter.api.Order",
            "org.junit.jupiter.api.Tag",
            "org.junit.jupiter.api.Tags",
            "org.junit.jupiter.api.TestMethodOrder"));

    private Annotations() {}

    /** By name, the annotations on an element that may mean something to a framework. */
    static Map<String, Annotation> significant(AnnotatedElement element) {
        Map<String, Annotation> found = new LinkedHashMap<>();
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            if (isSignificant(annotation.annotationType(), new HashSet<>())) {
                found.put(annotation.annotationType().getName(), annotation);
            }
        }
        return found;
    }

    /** Null where this version of the annotation has no such attribute. */
    static Object attribute(Annotation annotation, String name) {
        try {
            return annotation.annotationType().getMethod(name).invoke(annotation);
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    /** Another library's annotation can bring in an extension through its own annotations. */
    private static boolean isSignificant(Class<? extends Annotation> type, Set<Class<?>> seen) {
        String name = type.getName();
        if (name.startsWith("java.") || LABELS.contains(name) || !seen.add(type)) {
            return false;
        }
        if (name.startsWith("org.junit.") || name.startsWith("org.testng.")) {
            return true;
        }
        for (Annotation meta : type.getDeclaredAnnotations()) {
            if (isSignificant(meta.annotationType(), seen)) {
                return true;
            }
        }
        return false;
    }
}
