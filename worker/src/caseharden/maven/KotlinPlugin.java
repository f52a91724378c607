package caseharden.maven;

import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginManagerException;
import org.apache.maven.plugin.PluginResolutionException;
import org.apache.maven.project.MavenProject;

/** Where the Kotlin plugin has its compiler, and where that runs. */
final class KotlinPlugin {
    static final String ARTIFACT = "kotlin-maven-plugin";

    private final BuildPluginManager plugins;

    KotlinPlugin(BuildPluginManager plugins) {
        this.plugins = plugins;
    }

    /** It would outlive the build. */
    static void doWithoutDaemon(MavenProject project) {
        project.getProperties().setProperty("kotlin.compiler.daemon", "false");
    }

    /** All that Maven runs the plugin with. None if they cannot be had, which matters only to new Kotlin tests. */
    List<String> jars(MavenSession session, MojoExecution execution) {
        List<String> jars = new ArrayList<>();
        try {
            for (URL jar : plugins.getPluginRealm(session, execution.getMojoDescriptor().getPluginDescriptor())
                    .getURLs()) {
                jars.add(Paths.get(jar.toURI()).toString());
            }
        } catch (PluginResolutionException | PluginManagerException | URISyntaxException unavailable) {
            jars.clear();
        }
        return jars;
    }
}
