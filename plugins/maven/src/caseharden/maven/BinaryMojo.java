package caseharden.maven;

import caseharden.plugin.Binary;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;

/** A goal that starts the binary, and tells it how this build was started. */
abstract class BinaryMojo extends AbstractMojo {
    /** The binary. By default it is looked for on the PATH. */
    @Parameter(property = "caseharden.executable")
    private File executable;

    /** Whether to do nothing. */
    @Parameter(property = "caseharden.skip", defaultValue = "false")
    private boolean skip;

    @Parameter(defaultValue = "${session}", readonly = true, required = true)
    MavenSession session;

    @Parameter(defaultValue = "${project}", readonly = true, required = true)
    MavenProject project;

    @Parameter(defaultValue = "${mojoExecution}", readonly = true, required = true)
    MojoExecution execution;

    /** The command and its flags. None if there is nothing to do in this module. */
    abstract List<String> words() throws MojoExecutionException;

    /** Whether a -D property is for the builds that the binary starts too. */
    boolean passesOn(String property) {
        return !property.startsWith("caseharden.") && !property.equals("skipTests") && !property.equals("maven.test.skip");
    }

    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        List<String> words = skip || Binary.isRunningThisBuild() ? new ArrayList<>() : words();
        if (words.isEmpty()) {
            getLog().info("Skipped");
            return;
        }
        for (String argument : buildArguments()) {
            words.add("--build-arg=" + argument);
        }
        int status;
        try {
            status = Binary.find(executable, execution.getVersion())
                    .withBuildTool("MAVEN_HOME", System.getProperty("maven.home"))
                    .run(project.getBasedir(), words, getLog()::info);
        } catch (IOException error) {
            throw new MojoExecutionException(error.getMessage(), error);
        }
        if (Binary.isAboutABar(status)) {
            throw new MojoFailureException(Binary.explain(status));
        } else if (status != 0) {
            throw new MojoExecutionException(Binary.explain(status));
        }
    }

    private List<String> buildArguments() {
        MavenExecutionRequest request = session.getRequest();
        List<String> arguments = new ArrayList<>();
        if (request.isOffline()) {
            arguments.add("--offline");
        }
        File settings = request.getUserSettingsFile();
        File usual = new File(System.getProperty("user.home"), ".m2/settings.xml");
        if (settings != null && settings.isFile() && !settings.equals(usual)) {
            arguments.add("--settings=" + settings.getAbsolutePath());
        }
        request.getActiveProfiles().forEach(profile -> arguments.add("-P" + profile));
        request.getInactiveProfiles().forEach(profile -> arguments.add("-P!" + profile));
        session.getUserProperties().stringPropertyNames().stream().sorted().filter(this::passesOn)
                .forEach(name -> arguments.add("-D" + name + "=" + session.getUserProperties().getProperty(name)));
        return arguments;
    }

    static boolean hasCode(MavenProject module) {
        return !module.getPackaging().equals("pom");
    }

    /** The outermost project whose folder holds this one's. */
    static MavenProject top(MavenProject module) {
        MavenProject parent = module.getParent();
        boolean isAround = parent != null && parent.getBasedir() != null && !parent.getModules().isEmpty()
                && module.getBasedir().toPath().startsWith(parent.getBasedir().toPath());
        return isAround ? top(parent) : module;
    }
}
