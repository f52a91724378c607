package caseharden.maven;

import java.util.Arrays;
import java.util.List;
import org.apache.maven.model.ConfigurationContainer;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** A module's formatter and style checks. They are read from the model, so no plugin is loaded. */
final class StyleTools {
    private static final String SPOTLESS = "spotless-maven-plugin";
    private static final String SPRING = "spring-javaformat-maven-plugin";
    private static final String CHECKSTYLE = "maven-checkstyle-plugin";
    private static final String BEFORE_THE_TESTS = "process-test-classes";
    private static final List<String> LATER_PHASES = Arrays.asList(
            "test",
            "prepare-package",
            "package",
            "pre-integration-test",
            "integration-test",
            "post-integration-test",
            "verify");

    private final MavenProject project;

    StyleTools(MavenProject project) {
        this.project = project;
    }

    /** The goal that formats the Java sources, or null. */
    String formatter() {
        for (Plugin plugin : project.getBuildPlugins()) {
            String goal = plugin.getKey() + ":apply";
            boolean isSpotless = plugin.getArtifactId().equals(SPOTLESS);
            if (plugin.getArtifactId().equals(SPRING) || (isSpotless && parameter(plugin, "java") != null)) {
                return goal;
            }
            for (PluginExecution execution : plugin.getExecutions()) {
                if (isSpotless && parameter(execution, "java") != null) {
                    return goal + "@" + execution.getId();
                }
            }
        }
        return null;
    }

    /**
     * Makes a build that ends with the tests run the checks that {@code mvn verify} would hold them
     * to. The plugins in {@code waived}, and a Checkstyle that looks at no test, do not run.
     */
    void checkTests(List<?> waived) {
        for (Plugin plugin : project.getBuildPlugins()) {
            String name = plugin.getArtifactId();
            if (!Arrays.asList(SPOTLESS, SPRING, CHECKSTYLE).contains(name)) {
                continue;
            }
            boolean isIdle = waived.contains(name) || (name.equals(CHECKSTYLE) && !mayReadTests(plugin));
            for (PluginExecution execution : plugin.getExecutions()) {
                if (isIdle) {
                    execution.setPhase("none");
                } else if (comesLater(execution)) {
                    execution.setPhase(BEFORE_THE_TESTS);
                }
            }
        }
    }

    /** Both Spotless and Checkstyle bind {@code check} to {@code verify} unless they are told otherwise. */
    private static boolean comesLater(PluginExecution execution) {
        String phase = execution.getPhase();
        return phase == null ? execution.getGoals().contains("check") : LATER_PHASES.contains(phase);
    }

    private static boolean mayReadTests(Plugin checkstyle) {
        for (PluginExecution execution : checkstyle.getExecutions()) {
            Xpp3Dom tests = parameter(execution, "includeTestSourceDirectory");
            if ((tests != null && !"false".equals(tests.getValue()))
                    || parameter(execution, "sourceDirectories") != null
                    || parameter(execution, "sourceDirectory") != null) {
                return true;
            }
        }
        return false;
    }

    /** Maven has merged a plugin's own configuration into that of each of its executions. */
    private static Xpp3Dom parameter(ConfigurationContainer owner, String name) {
        Xpp3Dom configuration = (Xpp3Dom) owner.getConfiguration();
        return configuration == null ? null : configuration.getChild(name);
    }
}
