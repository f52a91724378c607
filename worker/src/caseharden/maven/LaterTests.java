package caseharden.maven;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Profile;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * The executions that run tests, but not under {@code mvn test}. They are read from the model:
 * planning a later phase would download every plugin on the way to it.
 */
final class LaterTests {
    static final String FAILSAFE = "maven-failsafe-plugin";

    private static final List<String> CHOICE_OF_CLASSES =
            Arrays.asList("includes", "excludes", "includesFile", "excludesFile", "test", "suiteXmlFiles");

    private LaterTests() {}

    /** {@code planned} are the ids of the Surefire executions that {@code mvn test} runs. */
    static List<MojoExecution> of(MavenProject project, Set<String> planned) {
        List<MojoExecution> later = new ArrayList<>();
        for (Plugin plugin : project.getBuildPlugins()) {
            if (plugin.getArtifactId().equals(Description.SUREFIRE)) {
                add(plugin, "test", later);
            }
        }
        later.removeIf(execution -> planned.contains(execution.getExecutionId()));
        int surefires = later.size();
        addFailsafe(project.getBuildPlugins(), later);
        // Many builds turn Failsafe on only in a profile.
        for (MavenProject link = project; link != null && later.size() == surefires; link = link.getParent()) {
            for (Profile profile : link.getOriginalModel().getProfiles()) {
                if (profile.getBuild() != null) {
                    addFailsafe(profile.getBuild().getPlugins(), later);
                }
            }
        }
        return later;
    }

    private static void addFailsafe(List<Plugin> plugins, List<MojoExecution> later) {
        for (Plugin plugin : plugins) {
            if (FAILSAFE.equals(plugin.getArtifactId())) {
                add(plugin, "integration-test", later);
                if (plugin.getExecutions().isEmpty()) {
                    later.add(execution(plugin, "integration-test", "default", plugin.getConfiguration()));
                }
            }
        }
    }

    private static void add(Plugin plugin, String goal, List<MojoExecution> later) {
        for (PluginExecution execution : plugin.getExecutions()) {
            if (execution.getGoals().contains(goal) && !"none".equals(execution.getPhase())) {
                Object own = execution.getConfiguration();
                later.add(execution(plugin, goal, execution.getId(), own == null ? plugin.getConfiguration() : own));
            }
        }
    }

    private static MojoExecution execution(Plugin plugin, String goal, String id, Object written) {
        Xpp3Dom configuration = new Xpp3Dom("configuration");
        for (Xpp3Dom child : written == null ? new Xpp3Dom[0] : ((Xpp3Dom) written).getChildren()) {
            if (CHOICE_OF_CLASSES.contains(child.getName())) {
                configuration.addChild(new Xpp3Dom(child));
            }
        }
        MojoExecution execution = new MojoExecution(plugin, goal, id);
        execution.setConfiguration(configuration);
        return execution;
    }
}
