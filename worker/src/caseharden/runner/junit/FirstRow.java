package caseharden.runner.junit;

import caseharden.runner.Members;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Selects one run of a test that has many, through its own parameters or those of its class. */
final class FirstRow {
    private FirstRow() {}

    /** @param plan what was discovered for that method alone */
    static List<DiscoverySelector> of(TestPlan plan, Class<?> type, String name) {
        for (TestIdentifier root : plan.getRoots()) {
            for (TestIdentifier found : plan.getDescendants(root)) {
                String id = found.getUniqueId();
                if (found.getSource().orElse(null) instanceof MethodSource) {
                    return select(id);
                }
                // A plan shows nothing of what lies within a parameterised class.
                if (id.endsWith("class-template:" + type.getName() + "]")
                        || id.endsWith("[nested-class-template:" + type.getSimpleName() + "]")) {
                    return within(UniqueId.parse(id).append("class-template-invocation", "#1"), type, name);
                }
            }
        }
        return Collections.emptyList();
    }

    private static List<DiscoverySelector> within(UniqueId row, Class<?> type, String name) {
        for (Method method : Members.methods(type)) {
            if (method.getName().equals(name)) {
                String parameters = Arrays.stream(method.getParameterTypes())
                        .map(Class::getName)
                        .collect(Collectors.joining(", ", "(", ")"));
                return select(row.append(isTemplate(method) ? "test-template" : "method", name + parameters)
                        .toString());
            }
        }
        return Collections.emptyList();
    }

    private static boolean isTemplate(Method method) {
        return Arrays.stream(method.getAnnotations())
                .flatMap(it -> Arrays.stream(it.annotationType().getAnnotations()))
                .map(Annotation::annotationType)
                .anyMatch(it -> it.getName().equals("org.junit.jupiter.api.TestTemplate"));
    }

    private static List<DiscoverySelector> select(String id) {
        String row = id.contains("/[test-template:") ? "/[test-template-invocation:#1]" : "";
        return Collections.singletonList(DiscoverySelectors.selectUniqueId(id + row));
    }
}
