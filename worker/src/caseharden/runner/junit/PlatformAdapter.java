package caseharden.runner.junit;

import caseharden.runner.Framework;
import caseharden.runner.Listener;
import caseharden.runner.Members;
import caseharden.runner.Selection;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and 6, and any other engine of the JUnit Platform, through the project's own launcher. */
public final class PlatformAdapter implements Framework {
    static final String JUPITER = "[engine:junit-jupiter]";

    private final Map<String, List<DiscoverySelector>> firstRows = new HashMap<>();
    private Launcher launcher;

    /** Made by reflection, in the loader that holds JUnit. */
    public PlatformAdapter() {}

    @Override
    public void run(Class<?> type, Selection selection, Listener listener) {
        List<DiscoverySelector> selectors = selectors(type, selection);
        if (!selectors.isEmpty()) {
            launcher().execute(request(selectors, selection), new PlatformEvents(selection, listener));
        }
    }

    private Launcher launcher() {
        if (launcher == null) {
            launcher = LauncherFactory.create();
        }
        return launcher;
    }

    private List<DiscoverySelector> selectors(Class<?> type, Selection selection) {
        if (selection.ids != null) {
            return byId(type, selection);
        }
        List<DiscoverySelector> selectors = new ArrayList<>();
        if (selection.method == null) {
            selectors.add(DiscoverySelectors.selectClass(type));
            return selectors;
        }
        String key = type.getName() + "#" + selection.method;
        if (selection.firstRowOnly && firstRows.containsKey(key)) {
            return firstRows.get(key);
        }
        for (Method method : Members.methods(type)) {
            if (method.getName().equals(selection.method)) {
                selectors.add(DiscoverySelectors.selectMethod(type, method));
            }
        }
        if (selection.firstRowOnly) {
            selectors = FirstRow.of(launcher().discover(request(selectors, selection)), type, selection.method);
            firstRows.put(key, selectors);
        }
        return selectors;
    }

    /** Only Jupiter is sure to find a test by its id. Another engine is given the whole class, and a filter. */
    private static List<DiscoverySelector> byId(Class<?> type, Selection selection) {
        List<DiscoverySelector> selectors = new ArrayList<>();
        boolean otherEngine = false;
        for (String id : selection.ids) {
            if (id.startsWith(JUPITER)) {
                selectors.add(DiscoverySelectors.selectUniqueId(id));
            } else {
                otherEngine |= id.startsWith("[engine:");
            }
        }
        if (otherEngine) {
            selectors.add(DiscoverySelectors.selectClass(type));
        }
        return selectors;
    }

    private static LauncherDiscoveryRequest request(List<DiscoverySelector> selectors, Selection selection) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(selectors)
                // JUnit 3 and 4 and TestNG have adapters of their own.
                .filters(EngineFilter.excludeEngines("junit-vintage", "testng"))
                // Reach and fuel belong to one test at a time.
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .configurationParameter("cucumber.execution.parallel.enabled", "false")
                .configurationParameter(
                        "junit.jupiter.execution.order.random.seed",
                        String.valueOf(selection.shuffle == null ? 0 : selection.shuffle));
        if (selection.shuffle != null) {
            request.configurationParameter(
                    "junit.jupiter.testmethod.order.default", "org.junit.jupiter.api.MethodOrderer$Random");
        }
        if (!selection.includedTags.isEmpty()) {
            request.filters(TagFilter.includeTags(selection.includedTags));
        }
        if (!selection.excludedTags.isEmpty()) {
            request.filters(TagFilter.excludeTags(selection.excludedTags));
        }
        if (!selection.skipped.isEmpty()) {
            PostDiscoveryFilter skip = descriptor -> FilterResult.includedIf(!isSkipped(descriptor, selection));
            request.filters(skip);
        }
        if (selection.ids != null && selection.ids.stream().anyMatch(id -> !id.startsWith(JUPITER))) {
            PostDiscoveryFilter wanted = descriptor -> FilterResult.includedIf(leadsToAny(descriptor, selection.ids));
            request.filters(wanted);
        }
        return request.build();
    }

    /** Rows, and all of Kotest's tests, come up only as the node above them runs. */
    private static boolean leadsToAny(TestDescriptor descriptor, Set<String> ids) {
        String id = descriptor.getUniqueId().toString();
        String above = id + "/";
        return ids.contains(id) || ids.stream().anyMatch(wanted -> wanted.startsWith(above));
    }

    private static boolean isSkipped(TestDescriptor descriptor, Selection selection) {
        TestSource source = descriptor.getSource().orElse(null);
        return source instanceof MethodSource
                && selection.skips(((MethodSource) source).getClassName(), ((MethodSource) source).getMethodName());
    }
}
