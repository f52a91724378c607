package caseharden.maven;

import java.util.Arrays;
import java.util.List;
import org.apache.maven.execution.BuildFailure;
import org.apache.maven.execution.BuildSummary;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojoExecutionException;
import org.apache.maven.project.MavenProject;

/** Tells where a module needs a sibling's jar, and cannot do with its class folder. */
final class Packaging {
    private static final String SHADE = "maven-shade-plugin";
    /** What the dependency plugin says of a class folder, and javac of a jar's automatic module. */
    private static final List<String> COMPLAINTS = Arrays.asList("not been packaged", "module not found");

    private Packaging() {}

    /** Whether a failed build may pass once the siblings of the module that failed are packaged. */
    static boolean mayMend(MavenSession session) {
        for (MavenProject project : session.getProjects()) {
            BuildSummary summary = session.getResult().getBuildSummary(project);
            if (!(summary instanceof BuildFailure)) {
                continue;
            }
            String message = messages(((BuildFailure) summary).getCause());
            for (MavenProject sibling : session.getProjectDependencyGraph().getUpstreamProjects(project, true)) {
                if (isShaded(sibling)
                        || sibling.getPackaging().equals("maven-plugin")
                        || message.contains(sibling.getGroupId() + ":" + sibling.getArtifactId() + ":")
                        || COMPLAINTS.stream().anyMatch(message::contains)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether this build has given the module a jar that holds other classes than its folder. */
    static boolean hasShadedJar(MavenProject project) {
        return isShaded(project) && project.hasLifecyclePhase("package");
    }

    /** The compiler plugin has its list of errors in a long message. */
    private static String messages(Throwable failure) {
        StringBuilder messages = new StringBuilder();
        for (Throwable link = failure; link != null; link = link.getCause()) {
            messages.append(link.getMessage()).append('\n');
            if (link instanceof AbstractMojoExecutionException) {
                messages.append(((AbstractMojoExecutionException) link).getLongMessage());
            }
        }
        return messages.toString();
    }

    private static boolean isShaded(MavenProject project) {
        return !project.getPackaging().equals("pom")
                && project.getBuildPlugins().stream().anyMatch(plugin -> SHADE.equals(plugin.getArtifactId()));
    }
}
