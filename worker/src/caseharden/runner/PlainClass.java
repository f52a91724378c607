package caseharden.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A test class with no runner, rule or extension, whose lifecycle is so simple that we can run it
 * without its framework. Whatever is in doubt is not plain.
 */
final class PlainClass {
    enum Phase {
        BEFORE_ALL("org.junit.BeforeClass", "org.junit.jupiter.api.BeforeAll", "BeforeClass"),
        BEFORE_EACH("org.junit.Before", "org.junit.jupiter.api.BeforeEach", "BeforeMethod"),
        AFTER_EACH("org.junit.After", "org.junit.jupiter.api.AfterEach", "AfterMethod"),
        AFTER_ALL("org.junit.AfterClass", "org.junit.jupiter.api.AfterAll", "AfterClass");

        private final String junit4;
        private final String jupiter;
        private final String testng;

        Phase(String junit4, String jupiter, String testng) {
            this.junit4 = junit4;
            this.jupiter = jupiter;
            this.testng = PlainTestng.PACKAGE + testng;
        }

        private boolean isStatic() {
            return this == BEFORE_ALL || this == AFTER_ALL;
        }

        private boolean isAfter() {
            return this == AFTER_EACH || this == AFTER_ALL;
        }
    }

    final Class<?> type;

    private final Map<Phase, List<Method>> lifecycle = new EnumMap<>(Phase.class);
    /** By name, subclass first. */
    private final Map<String, List<Method>> methods = new HashMap<>();

    private final Map<String, PlainTest> tests = new HashMap<>();
    private Constructor<?> constructor;
    private boolean hasJunit4Lifecycle;
    private boolean hasJupiterLifecycle;
    private boolean usesTestng;
    /** Under TestNG, all the tests and their set-up run on one instance. */
    private Object sharedInstance;

    private PlainClass(Class<?> type) {
        this.type = type;
        for (Phase phase : Phase.values()) {
            lifecycle.put(phase, new ArrayList<>());
        }
    }

    /** Null for a class that is not plain. */
    static PlainClass of(Class<?> type) {
        PlainClass plain = new PlainClass(type);
        return plain.read() ? plain : null;
    }

    /** Null for a method that is not a plain test. */
    PlainTest test(String name) {
        if (!tests.containsKey(name)) {
            Method method = onlyMethod(name);
            tests.put(name, method == null ? null : PlainTest.of(this, method));
        }
        return tests.get(name);
    }

    List<Method> methodsNamed(String name) {
        return methods.getOrDefault(name, Collections.<Method>emptyList());
    }

    /** Null unless the name means one method, which may override others or be named like its factory. */
    private Method onlyMethod(String name) {
        List<Method> named = new ArrayList<>(methodsNamed(name));
        named.removeIf(method -> Modifier.isStatic(method.getModifiers()));
        for (Method method : named) {
            if (method != named.get(0) && !overrides(named.get(0), method)) {
                return null;
            }
        }
        return named.isEmpty() ? null : named.get(0);
    }

    boolean has(Phase phase) {
        return !lifecycle.get(phase).isEmpty();
    }

    boolean suitsJunit4() {
        return !usesTestng && !hasJupiterLifecycle && Modifier.isPublic(type.getModifiers());
    }

    boolean suitsJupiter() {
        return !usesTestng && !hasJunit4Lifecycle && !PlatformSettings.affectEveryTest(type.getClassLoader());
    }

    boolean suitsTestng() {
        return usesTestng && !hasJunit4Lifecycle && !hasJupiterLifecycle && !PlainTestng.hasGlobalListener(type);
    }

    /** The instance for the next test, once the class is set up. */
    Object instanceForTest() throws Throwable {
        return usesTestng ? sharedInstance : newInstance();
    }

    Object sharedInstance() {
        return sharedInstance;
    }

    private Object newInstance() throws Throwable {
        try {
            return constructor.newInstance();
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }

    /**
     * Runs a phase's methods, and returns the first failure of the test so far. Set-up stops at a
     * failure; tear-down goes on.
     */
    Throwable run(Phase phase, Object instance, Throwable earlier) {
        Throwable failure = earlier;
        if (usesTestng && phase == Phase.BEFORE_ALL) {
            try {
                sharedInstance = newInstance();
            } catch (Throwable thrown) {
                return thrown;
            }
        }
        for (Method method : lifecycle.get(phase)) {
            if (failure != null && !phase.isAfter()) {
                break;
            }
            Throwable thrown = invoke(method, usesTestng ? sharedInstance : instance);
            if (thrown != null && (failure == null || Failures.isBrokenAssumption(failure))) {
                failure = thrown;
            }
        }
        return failure;
    }

    /** Returns what the method threw, or null. */
    static Throwable invoke(Method method, Object instance, Object... arguments) {
        try {
            method.invoke(instance, arguments);
            return null;
        } catch (InvocationTargetException thrown) {
            return thrown.getCause();
        } catch (Throwable thrown) {
            return thrown;
        }
    }

    private boolean read() {
        Constructor<?>[] constructors = type.getDeclaredConstructors();
        if (Modifier.isAbstract(type.getModifiers())
                || constructors.length != 1
                || constructors[0].getParameterCount() != 0) {
            return false;
        }
        constructor = constructors[0];
        constructor.setAccessible(true);
        for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
            if (!readLevel(level)) {
                return false;
            }
        }
        Collections.reverse(lifecycle.get(Phase.BEFORE_ALL));
        Collections.reverse(lifecycle.get(Phase.BEFORE_EACH));
        return !methods.containsKey("suite")
                && Annotations.significant(constructor).isEmpty();
    }

    private boolean readLevel(Class<?> level) {
        Map<String, Annotation> annotations = Annotations.significant(level);
        usesTestng |= annotations.containsKey(PlainTestng.TEST);
        if (level.getName().equals("junit.framework.TestCase")
                || !(annotations.isEmpty() || PlainTestng.onlyMarksTests(annotations))
                || hasSignificantInterface(level)) {
            return false;
        }
        for (Field field : level.getDeclaredFields()) {
            if (!Annotations.significant(field).isEmpty()) {
                return false;
            }
        }
        for (Method method : level.getDeclaredMethods()) {
            if (!method.isSynthetic() && !readMethod(method)) {
                return false;
            }
        }
        return true;
    }

    private boolean readMethod(Method method) {
        List<Method> named = methods.computeIfAbsent(method.getName(), name -> new ArrayList<>());
        named.add(method);
        Map<String, Annotation> annotations = Annotations.significant(method);
        if (annotations.containsKey("org.junit.Rule") || annotations.containsKey("org.junit.ClassRule")) {
            return false;
        }
        usesTestng |= annotations.keySet().stream().anyMatch(name -> name.startsWith(PlainTestng.PACKAGE));
        for (Phase phase : Phase.values()) {
            if (annotations.containsKey(phase.testng)) {
                return annotations.size() == 1
                        && PlainTestng.isPlainSetUp(annotations.get(phase.testng))
                        && addLifecycle(phase, method, named.get(0));
            }
            boolean junit4 = annotations.containsKey(phase.junit4);
            boolean jupiter = annotations.containsKey(phase.jupiter);
            hasJunit4Lifecycle |= junit4;
            hasJupiterLifecycle |= jupiter;
            if (junit4 || jupiter) {
                return annotations.size() == 1 && addLifecycle(phase, method, named.get(0));
            }
        }
        return !PlainTestng.affectsOthers(annotations);
    }

    private boolean addLifecycle(Phase phase, Method method, Method firstOfItsName) {
        List<Method> known = lifecycle.get(phase);
        if (firstOfItsName != method) {
            // The frameworks agree only on an override that repeats the annotation.
            return known.contains(firstOfItsName) && overrides(firstOfItsName, method);
        }
        // Within one class, each framework has an order of its own.
        if (!known.isEmpty() && known.get(known.size() - 1).getDeclaringClass() == method.getDeclaringClass()) {
            return false;
        }
        method.setAccessible(true);
        known.add(method);
        return method.getParameterCount() == 0
                && (usesTestng || Modifier.isStatic(method.getModifiers()) == phase.isStatic());
    }

    private static boolean overrides(Method lower, Method upper) {
        int modifiers = upper.getModifiers();
        boolean visible = Modifier.isPublic(modifiers)
                || Modifier.isProtected(modifiers)
                || ProjectClasses.packageOf(lower.getDeclaringClass().getName())
                        .equals(ProjectClasses.packageOf(
                                upper.getDeclaringClass().getName()));
        return visible
                && !Modifier.isPrivate(modifiers)
                && !Modifier.isStatic(modifiers)
                && Arrays.equals(lower.getParameterTypes(), upper.getParameterTypes());
    }

    private static boolean hasSignificantInterface(Class<?> type) {
        for (Class<?> implemented : type.getInterfaces()) {
            List<AnnotatedElement> elements = new ArrayList<>();
            elements.add(implemented);
            Collections.addAll(elements, implemented.getDeclaredMethods());
            Collections.addAll(elements, implemented.getDeclaredFields());
            if (implemented.getName().startsWith("org.testng.")
                    || elements.stream()
                            .anyMatch(
                                    element -> !Annotations.significant(element).isEmpty())
                    || hasSignificantInterface(implemented)) {
                return true;
            }
        }
        return false;
    }
}
