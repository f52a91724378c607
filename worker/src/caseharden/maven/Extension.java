package caseharden.maven;

import caseharden.protocol.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.Map;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.apache.maven.toolchain.ToolchainManager;
import org.eclipse.aether.RepositorySystem;

/**
 * Our foothold in the user's Maven, loaded through {@code maven.ext.class.path}. It either
 * describes the build once that has compiled, or narrows a copy's build to a few test classes or
 * to its formatter.
 */
@Named("caseharden")
@Singleton
public final class Extension extends AbstractMavenLifecycleParticipant {
    /** Names a file. It is in the environment, because Surefire would hand a property on to the tests. */
    private static final String REQUEST = "CASEHARDEN_MAVEN_REQUEST";

    private final Map<?, ?> request;
    private final LifecycleExecutor lifecycle;
    private final Resolver resolver;
    private final Toolchains toolchains;
    private final KotlinPlugin kotlin;
    private final Suspension suspension = new Suspension();
    /** Taken before the build, in which a plugin may put a POM that it wrote in the place of the real one. */
    private BuildFiles files;

    @Inject
    public Extension(
            LifecycleExecutor lifecycle,
            ProjectDependenciesResolver dependencies,
            RepositorySystem repositories,
            ToolchainManager toolchains,
            BuildPluginManager plugins)
            throws IOException {
        String file = System.getenv(REQUEST);
        this.request = file == null
                ? Collections.emptyMap()
                : (Map<?, ?>) Json.parse(new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.UTF_8));
        this.lifecycle = lifecycle;
        this.resolver = new Resolver(dependencies, repositories);
        this.toolchains = new Toolchains(toolchains);
        this.kotlin = new KotlinPlugin(plugins);
    }

    /** An empty answer tells a build that failed from a wrapper that never got Maven started. */
    @Override
    public void afterSessionStart(MavenSession session) throws MavenExecutionException {
        if (isTask("describe")) {
            answer("");
        }
    }

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        session.getProjects().forEach(KotlinPlugin::doWithoutDaemon);
        if (isTask("test")) {
            new NarrowedBuild(request).applyTo(session);
        } else if (isTask("format")) {
            NarrowedBuild build = new NarrowedBuild(request);
            for (MavenProject project : session.getProjects()) {
                build.keepInsideCopy(project);
            }
        } else if (isTask("describe")) {
            files = new BuildFiles(session);
            suspension.suspendTests(session);
            if (Boolean.FALSE.equals(request.get("compile"))) {
                suspension.suspendCompilers(session);
            }
        }
    }

    @Override
    public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
        if (session.getResult().hasExceptions()) {
            if (request.containsKey("answer") && session.getProjects() != null && Packaging.mayMend(session)) {
                answer(Json.write("needs_packaging"));
            }
            return;
        }
        if (!isTask("describe")) {
            return;
        }
        suspension.restore();
        Object answer;
        try {
            Object description = new Description(session, lifecycle, resolver, toolchains, kotlin).ofBuild(files);
            answer = Collections.singletonMap("description", description);
        } catch (Exception obstacle) {
            String message = obstacle.getMessage();
            answer = Collections.singletonMap(
                    "obstacle", message == null ? obstacle.toString() : message);
        }
        answer(Json.write(answer));
    }

    private void answer(String text) throws MavenExecutionException {
        try {
            Files.write(Paths.get((String) request.get("answer")), text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            throw new MavenExecutionException("Cannot write the build's description", failure);
        }
    }

    private boolean isTask(String name) {
        return name.equals(request.get("task"));
    }
}
