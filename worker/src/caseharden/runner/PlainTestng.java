package caseharden.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Which uses of TestNG's annotations are so simple that reflection alone does what TestNG would. */
final class PlainTestng {
    static final String PACKAGE = "org.testng.annotations.";
    static final String TEST = PACKAGE + "Test";

    private static final List<String> LABELS = Arrays.asList("description", "groups", "priority", "testName");

    private PlainTestng() {}

    /** Whether a listener is registered for every test, which may do anything around it. */
    static boolean hasGlobalListener(Class<?> type) {
        return type.getClassLoader().getResource("META-INF/services/org.testng.ITestNGListener") != null;
    }

    /** Whether a class's annotations do no more than make its public methods tests. */
    static boolean onlyMarksTests(Map<String, Annotation> annotations) {
        return annotations.size() == 1 && annotations.containsKey(TEST) && isPlainTest(annotations.get(TEST), null);
    }

    /** @param allowed one more attribute that may be set, or null */
    static boolean isPlainTest(Annotation test, String allowed) {
        return Arrays.stream(test.annotationType().getDeclaredMethods())
                .allMatch(attribute -> LABELS.contains(attribute.getName())
                        || attribute.getName().equals(allowed)
                        || isDefault(test, attribute));
    }

    /** Where the suite is narrowed to some groups, set-up outside them runs only if it always does. */
    static boolean isPlainSetUp(Annotation setUp) {
        boolean runs = SuiteTags.included().isEmpty() || Boolean.TRUE.equals(Annotations.attribute(setUp, "alwaysRun"));
        return runs
                && Arrays.stream(setUp.annotationType().getDeclaredMethods())
                        .allMatch(attribute ->
                                attribute.getName().matches("alwaysRun|description") || isDefault(setUp, attribute));
    }

    /** Whether a method that is no set-up of the usual four kinds changes how the others run. */
    static boolean affectsOthers(Map<String, Annotation> annotations) {
        Annotation test = annotations.get(TEST);
        if (test != null) {
            return ((String[]) Annotations.attribute(test, "dependsOnMethods")).length > 0
                    || ((String[]) Annotations.attribute(test, "dependsOnGroups")).length > 0;
        }
        return annotations.keySet().stream()
                .anyMatch(name -> name.startsWith(PACKAGE) && !name.equals(PACKAGE + "DataProvider"));
    }

    private static boolean isDefault(Annotation annotation, Method attribute) {
        return Objects.deepEquals(Annotations.attribute(annotation, attribute.getName()), attribute.getDefaultValue());
    }
}
