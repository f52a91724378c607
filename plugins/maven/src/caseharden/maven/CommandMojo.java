package caseharden.maven;

import caseharden.plugin.Binary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;

/**
 * A goal that runs the command of its own name. From the command line it runs once, on the modules of
 * the build. In a phase it runs on each module that has it.
 */
abstract class CommandMojo extends BinaryMojo {
    /** Flags for the command, one in each element. */
    @Parameter
    private List<String> arguments = new ArrayList<>();

    /** More flags, with spaces between them. */
    @Parameter(property = "caseharden.args")
    private String args;

    /** Look only at what has changed since the merge base with this commit. */
    @Parameter(property = "caseharden.since")
    private String since;

    @Override
    List<String> words() {
        boolean isInAPhase = execution.getSource() == MojoExecution.Source.LIFECYCLE;
        List<String> words = new ArrayList<>();
        if (isInAPhase && !hasCode(project)) {
            return words;
        }
        words.add(execution.getGoal());
        if (top(project) != project || session.getProjects().size() < session.getAllProjects().size()) {
            List<MavenProject> modules = isInAPhase ? Collections.singletonList(project) : session.getProjects();
            modules.stream().filter(BinaryMojo::hasCode).forEach(it -> words.add("--module=" + it.getArtifactId()));
        }
        if (since != null) {
            words.add("--since=" + since);
        }
        words.addAll(arguments);
        words.addAll(Binary.words(args));
        return words;
    }
}
