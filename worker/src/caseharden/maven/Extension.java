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
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositorySystem;

/**
 * Our foothold in the user's Maven, loaded through {@code maven.ext.class.path}. It either
 * describes the build once that has compiled, or narrows a copy's build to a few test classes or
 * to its formatter.
 */
@Named("caseharden")
@Singleton
public final class Extension extends AbstractMavenLifecycleParticipant {
    /** In the environment, because Surefire would hand a property on to the tests. */
    private static final String REQUEST = "CASEHARDEN_MAVEN_REQUEST";

    private final Map<?, ?> request;
    private final LifecycleExecutor lifecycle;
    private final Resolver resolver;
    private final SuspendedCompilers suspended = new SuspendedCompilers();

    @Inject
    public Extension(
            LifecycleExecutor lifecycle,
            ProjectDependenciesResolver dependencies,
            RepositorySystem repositories) {
        String text = System.getenv(REQUEST);
        this.request = text == null ? Collections.emptyMap() : (Map<?, ?>) Json.parse(text);
        this.lifecycle = lifecycle;
        this.resolver = new Resolver(dependencies, repositories);
    }

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        if (isTask("test")) {
            new NarrowedBuild(request).applyTo(session);
        } else if (isTask("format")) {
            NarrowedBuild build = new NarrowedBuild(request);
            for (MavenProject project : session.getProjects()) {
                build.keepInsideCopy(project);
            }
        } else if (isTask("describe") && Boolean.FALSE.equals(request.get("compile"))) {
            suspended.suspend(session);
        }
    }

    @Override
    public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
        if (!isTask("describe") || session.getResult().hasExceptions()) {
            return;
        }
        suspended.restore();
        Object answer;
        try {
            Object description = new Description(session, lifecycle, resolver).ofBuild();
            answer = Collections.singletonMap("description", description);
        } catch (Exception obstacle) {
            String message = obstacle.getMessage();
            answer = Collections.singletonMap(
                    "obstacle", message == null ? obstacle.toString() : message);
        }
        try {
            byte[] bytes = Json.write(answer).getBytes(StandardCharsets.UTF_8);
            Files.write(Paths.get((String) request.get("answer")), bytes);
        } catch (IOException failure) {
            throw new MavenExecutionException("Cannot write the build's description", failure);
        }
    }

    private boolean isTask(String name) {
        return name.equals(request.get("task"));
    }
}
