package caseharden.maven;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.util.filter.ScopeDependencyFilter;

/** Finds jars through Maven's own resolver, with the user's repositories, mirrors and proxies. */
final class Resolver {
    private static final String PLATFORM = "org.junit.platform:junit-platform-";
    private static final String JUPITER = "org.junit.jupiter:junit-jupiter-";
    private static final String VINTAGE_ENGINE = "org.junit.vintage:junit-vintage-engine";

    private final ProjectDependenciesResolver dependencies;
    private final RepositorySystem repositories;

    Resolver(ProjectDependenciesResolver dependencies, RepositorySystem repositories) {
        this.dependencies = dependencies;
        this.repositories = repositories;
    }

    /** The project's dependencies of every scope, in classpath order. */
    List<Artifact> testClasspath(MavenSession session, MavenProject project)
            throws DependencyResolutionException {
        DefaultDependencyResolutionRequest request =
                new DefaultDependencyResolutionRequest(project, session.getRepositorySession());
        return classpathOf(dependencies.resolve(request).getDependencyGraph());
    }

    /**
     * What Surefire adds to a classpath with the JUnit Platform on it: the launcher, and the
     * engines for which the project has only the API. Each is of the project's own JUnit release.
     */
    List<Artifact> platformAdditions(MavenSession session, List<Artifact> classpath, Plugin surefire)
            throws RepositoryException {
        Map<String, String> versions = new LinkedHashMap<>();
        for (Artifact artifact : classpath) {
            versions.put(key(artifact), artifact.getBaseVersion());
        }
        String platform = versions.getOrDefault(PLATFORM + "engine", versions.get(PLATFORM + "commons"));
        if (platform == null) {
            return Collections.emptyList();
        }
        Map<String, String> wanted = new LinkedHashMap<>();
        wanted.put(PLATFORM + "launcher", platform);
        String jupiter = versions.get(JUPITER + "api");
        if (jupiter != null) {
            wanted.put(JUPITER + "engine", jupiter);
        }
        for (org.apache.maven.model.Dependency dependency : surefire.getDependencies()) {
            if (VINTAGE_ENGINE.equals(dependency.getGroupId() + ":" + dependency.getArtifactId())) {
                wanted.put(VINTAGE_ENGINE, jupiter == null ? dependency.getVersion() : jupiter);
            }
        }
        wanted.keySet().removeAll(versions.keySet());

        List<String> coordinates = new ArrayList<>();
        wanted.forEach((key, version) -> coordinates.add(key + ":" + version));
        List<Artifact> additions = withDependencies(session, coordinates);
        additions.removeIf(artifact -> versions.containsKey(key(artifact)));
        return additions;
    }

    /** The jars of these {@code group:artifact:version} and of all that they need to run. */
    List<Artifact> withDependencies(MavenSession session, List<String> coordinates)
            throws RepositoryException {
        CollectRequest collect = new CollectRequest();
        collect.setRepositories(session.getCurrentProject().getRemoteProjectRepositories());
        for (String each : coordinates) {
            collect.addDependency(new Dependency(new DefaultArtifact(each), "runtime"));
        }
        DependencyRequest request =
                new DependencyRequest(collect, new ScopeDependencyFilter("test", "provided"));
        return classpathOf(
                repositories.resolveDependencies(session.getRepositorySession(), request).getRoot());
    }

    static String key(Artifact artifact) {
        return artifact.getGroupId() + ":" + artifact.getArtifactId();
    }

    private static List<Artifact> classpathOf(DependencyNode root) {
        List<Artifact> artifacts = new ArrayList<>();
        RepositoryUtils.toArtifacts(artifacts, root.getChildren(), Collections.emptyList(), null);
        artifacts.removeIf(artifact -> artifact.getFile() == null || !isOnClasspath(artifact));
        return artifacts;
    }

    /** An artifact that we asked for by its coordinates has no type that would say so. */
    private static boolean isOnClasspath(Artifact artifact) {
        return artifact.getArtifactHandler().isAddedToClasspath() || "jar".equals(artifact.getType());
    }
}
