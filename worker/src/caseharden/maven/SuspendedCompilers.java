package caseharden.maven;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;

/**
 * Takes the plugins that fill the class folders out of a build. The others still run, because
 * source roots and properties that they set are part of the description.
 */
final class SuspendedCompilers {
    private static final List<String> PLUGINS = Arrays.asList(
            "maven-compiler-plugin",
            "maven-resources-plugin",
            "kotlin-maven-plugin",
            "scala-maven-plugin",
            "aspectj-maven-plugin");

    private final List<Runnable> restorations = new ArrayList<>();

    void suspend(MavenSession session) {
        for (MavenProject project : session.getProjects()) {
            for (Plugin plugin : project.getBuildPlugins()) {
                if (PLUGINS.contains(plugin.getArtifactId())) {
                    List<PluginExecution> executions = plugin.getExecutions();
                    plugin.setExecutions(new ArrayList<>());
                    restorations.add(() -> plugin.setExecutions(executions));
                }
            }
            // Maven offers a module's class folders to its siblings only after these phases.
            project.addLifecyclePhase("compile");
            project.addLifecyclePhase("test-compile");
        }
    }

    void restore() {
        restorations.forEach(Runnable::run);
    }
}
