package caseharden.sketch;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The getters, record accessors and fields through which a test in one package can look at each class. */
final class Observers {
    private static final Pattern GETTER =
            Pattern.compile("(get|is|has|can|should|to|as)[A-Z].*|size|length|count|get|build");
    private static final Pattern CONVERSION = Pattern.compile("(to|as)[A-Z].*|get|build");
    private static final String[] JDK_PACKAGES = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    /** The JDK's classes whose text is their whole value. */
    private static final Pattern JDK_WITH_TEXT = Pattern.compile(
            "java\\.(time\\..*|lang\\.String(Builder|Buffer)|io\\.(StringWriter|CharArrayWriter|ByteArrayOutputStream|File)"
                    + "|net\\.UR[IL]|nio\\.CharBuffer"
                    + "|util\\.(UUID|Locale|Currency|StringJoiner|regex\\.Pattern|concurrent\\.atomic\\.Atomic(Integer|Long|Boolean)))"
                    + "|sun\\.nio\\.fs\\..*Path");

    static final class Observer {
        final Access access;
        final String key;
        final Class<?> owner;
        final Type type;
        /** It makes a new form of the whole object, which is not worth looking into deeply. */
        final boolean converts;

        private Observer(Access access, String key, Class<?> owner, Type type, boolean converts) {
            this.access = access;
            this.key = key;
            this.owner = owner;
            this.type = type;
            this.converts = converts;
        }
    }

    private final String testPackage;
    private final Map<Class<?>, List<Observer>> known = new HashMap<>();
    private final Map<Class<?>, Boolean> withText = new HashMap<>();

    Observers(String testClass) {
        this.testPackage = packageOf(testClass);
    }

    static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || isJdk(type.getName());
    }

    static boolean isJdk(String className) {
        for (String prefix : JDK_PACKAGES) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    static String key(Method method) {
        return method.getDeclaringClass().getName() + "#" + method.getName();
    }

    private static String packageOf(String name) {
        return name.substring(0, name.lastIndexOf('.') + 1);
    }

    /** Whether {@code toString} says something about an object of this class. */
    boolean hasText(Class<?> type) {
        return withText.computeIfAbsent(type, unused -> {
            try {
                return isJdk(type)
                        ? JDK_WITH_TEXT.matcher(type.getName()).matches()
                        : !isJdk(type.getMethod("toString").getDeclaringClass());
            } catch (NoSuchMethodException | LinkageError e) {
                return false;
            }
        });
    }

    /** In the order of their names. */
    List<Observer> of(Class<?> type) {
        return known.computeIfAbsent(type, unused -> {
            try {
                return isJdk(type) || !isVisible(type, type.getModifiers()) ? Collections.emptyList() : find(type);
            } catch (LinkageError missingOptionalLibrary) {
                return Collections.emptyList();
            }
        });
    }

    private List<Observer> find(Class<?> type) {
        Map<String, Observer> found = new TreeMap<>();
        Set<String> fieldNames = new HashSet<>();
        List<Method> methods = new ArrayList<>(Arrays.asList(type.getMethods()));
        for (Class<?> level = type; level != null && !isJdk(level); level = level.getSuperclass()) {
            Collections.addAll(methods, level.getDeclaredMethods());
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    fieldNames.add(field.getName());
                    if (Modifier.isPublic(field.getModifiers())) {
                        Access access = Access.field(Members.open(field));
                        found.put(field.getName(), new Observer(access, "", level, field.getGenericType(), false));
                    }
                }
            }
        }
        Map<String, Method> getters = new HashMap<>();
        for (Method method : methods) {
            if (isGetter(method, fieldNames)) {
                getters.merge(
                        method.getName(),
                        method,
                        (a, b) -> a.getReturnType().isAssignableFrom(b.getReturnType()) ? b : a);
            }
        }
        for (Method method : getters.values()) {
            found.put(
                    method.getName() + "()",
                    new Observer(
                            Access.getter(Members.open(method)),
                            key(method),
                            method.getDeclaringClass(),
                            method.getGenericReturnType(),
                            CONVERSION.matcher(method.getName()).matches()));
        }
        return new ArrayList<>(found.values());
    }

    private boolean isGetter(Method method, Set<String> fieldNames) {
        Class<?> owner = method.getDeclaringClass();
        if (method.getParameterCount() > 0
                || method.getReturnType() == void.class
                || method.isSynthetic()
                || Modifier.isStatic(method.getModifiers())
                || isJdk(owner)
                || method.getName().equals("toString")
                || !isVisible(owner, method.getModifiers())
                || method.isAnnotationPresent(Deprecated.class)) {
            return false;
        }
        // A method named like a field is an accessor in the style of records, unless it is a builder's setter.
        return GETTER.matcher(method.getName()).matches()
                || fieldNames.contains(method.getName())
                        && method.getReturnType() != owner
                        && !method.getName().equals("hashCode");
    }

    private boolean isVisible(Class<?> owner, int modifiers) {
        return Modifier.isPublic(modifiers)
                || !Modifier.isPrivate(modifiers) && packageOf(owner.getName()).equals(testPackage);
    }
}
