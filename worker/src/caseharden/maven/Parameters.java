package caseharden.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.DependencyManagement;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The values that one execution of a plugin's goal would be given if it ran now. */
final class Parameters {
    /** Surefire reads such a property only when it starts, after other plugins have set it. */
    private static final Pattern LATE_PROPERTY = Pattern.compile("@\\{([^}]+)}");

    private final MavenSession session;
    private final Xpp3Dom configuration;
    private final PluginParameterExpressionEvaluator evaluator;

    Parameters(MavenSession session, MojoExecution execution) {
        this.session = session;
        this.configuration = execution.getConfiguration();
        this.evaluator = new PluginParameterExpressionEvaluator(session, execution);
    }

    /** A tree of objects with a name, a value or null, and children. */
    Map<String, Object> tree() throws ExpressionEvaluationException {
        return tree(configuration);
    }

    /** Null for a parameter that has no value, or one that is no text. */
    String text(String parameter) throws ExpressionEvaluationException {
        return valueOf(configuration.getChild(parameter));
    }

    /** The items that the POM spells out. */
    List<String> list(String parameter) throws ExpressionEvaluationException {
        List<String> items = new ArrayList<>();
        for (Xpp3Dom item : childrenOf(parameter)) {
            items.add(valueOf(item));
        }
        items.removeIf(Objects::isNull);
        return items;
    }

    Map<String, String> map(String parameter) throws ExpressionEvaluationException {
        Map<String, String> entries = new LinkedHashMap<>();
        for (Xpp3Dom entry : childrenOf(parameter)) {
            entries.put(entry.getName(), valueOf(entry));
        }
        entries.values().removeIf(Objects::isNull);
        return entries;
    }

    private Xpp3Dom[] childrenOf(String parameter) {
        Xpp3Dom element = configuration.getChild(parameter);
        return element == null ? new Xpp3Dom[0] : element.getChildren();
    }

    /** The {@code group:artifact:version} of each item of a parameter that lists dependencies. */
    List<String> coordinates(String parameter) throws ExpressionEvaluationException {
        List<String> coordinates = new ArrayList<>();
        for (Xpp3Dom item : childrenOf(parameter)) {
            String key = valueOf(item.getChild("groupId")) + ":" + valueOf(item.getChild("artifactId"));
            String classifier = valueOf(item.getChild("classifier"));
            String version = valueOf(item.getChild("version"));
            coordinates.add(key
                    + (classifier == null ? "" : ":jar:" + classifier)
                    + ":"
                    + (version == null ? managedVersion(key) : version));
        }
        return coordinates;
    }

    private String managedVersion(String key) throws ExpressionEvaluationException {
        DependencyManagement management = session.getCurrentProject().getDependencyManagement();
        if (management != null) {
            for (Dependency managed : management.getDependencies()) {
                if (key.equals(managed.getGroupId() + ":" + managed.getArtifactId())) {
                    return managed.getVersion();
                }
            }
        }
        throw new ExpressionEvaluationException("The POM gives no version for " + key);
    }

    private Map<String, Object> tree(Xpp3Dom element) throws ExpressionEvaluationException {
        List<Object> children = new ArrayList<>();
        for (Xpp3Dom child : element.getChildren()) {
            children.add(tree(child));
        }
        Map<String, Object> node = new LinkedHashMap<>();
        node.put("name", element.getName());
        node.put("value", valueOf(element));
        node.put("children", children);
        return node;
    }

    private String valueOf(Xpp3Dom element) throws ExpressionEvaluationException {
        if (element == null) {
            return null;
        }
        String written = element.getValue();
        Object value = written == null || written.isEmpty() ? null : evaluator.evaluate(written);
        if (value == null && element.getChildCount() == 0) {
            value = evaluator.evaluate(element.getAttribute("default-value"));
        }
        if (!(value instanceof String || value instanceof File)) {
            return null;
        }
        return element.getName().equals("argLine") ? bindLate(value.toString()) : value.toString();
    }

    private String bindLate(String argLine) {
        StringBuffer bound = new StringBuffer();
        Matcher reference = LATE_PROPERTY.matcher(argLine);
        while (reference.find()) {
            String name = reference.group(1);
            String given = session.getUserProperties().getProperty(name, "");
            String value = session.getCurrentProject().getProperties().getProperty(name, given);
            reference.appendReplacement(bound, Matcher.quoteReplacement(value));
        }
        return reference.appendTail(bound).toString();
    }
}
