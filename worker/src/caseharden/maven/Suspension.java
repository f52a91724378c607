package caseharden.maven;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;

/** Takes plugins out of a build while it runs, and puts them back before it is described. */
final class Suspension {
    private static final List<String> COMPILERS = Arrays.asList(
            "maven-compiler-plugin",
            "maven-resources-plugin",
            KotlinPlugin.ARTIFACT,
            "scala-maven-plugin",
            "aspectj-maven-plugin");

    /** JaCoCo may rewrite the class folders, and nothing of ours needs Javadoc. */
    private static final List<String> SWITCHES = Arrays.asList("jacoco.skip", "maven.javadoc.skip");

    private final List<Runnable> restorations = new ArrayList<>();

    /** A goal that is to run first, such as {@code package}, must not run the tests unconfined. */
    void suspendTests(MavenSession session) {
        List<String> switches = new ArrayList<>(SWITCHES);
        // Other test plugins heed it, but so do some steps that make the tests' data.
        if (!session.getGoals().equals(Collections.singletonList("process-test-classes"))) {
            switches.add("skipTests");
        }
        for (MavenProject project : session.getProjects()) {
            suspend(project, Arrays.asList(Description.SUREFIRE, LaterTests.FAILSAFE));
            Properties properties = project.getProperties();
            for (String name : switches) {
                Object written = properties.setProperty(name, "true");
                restorations.add(() -> properties.compute(name, (key, value) -> written));
            }
        }
    }

    /** The other plugins still run, because source roots and properties that they set are described. */
    void suspendCompilers(MavenSession session) {
        for (MavenProject project : session.getProjects()) {
            suspend(project, COMPILERS);
            // Maven offers a module's class folders to its siblings only after these phases.
            project.addLifecyclePhase("compile");
            project.addLifecyclePhase("test-compile");
        }
    }

    void restore() {
        restorations.forEach(Runnable::run);
    }

    private void suspend(MavenProject project, List<String> plugins) {
        for (Plugin plugin : project.getBuildPlugins()) {
            if (plugins.contains(plugin.getArtifactId())) {
                List<PluginExecution> executions = plugin.getExecutions();
                plugin.setExecutions(new ArrayList<>());
                restorations.add(() -> plugin.setExecutions(executions));
            }
        }
    }
}
