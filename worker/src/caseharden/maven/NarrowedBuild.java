package caseharden.maven;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Build;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * Makes the build of a copy run only the tests that we name, and report them where we look.
 * It edits the model, since a value in the POM would override any property on the command line.
 */
final class NarrowedBuild {
    private static final String NO_TESTS = "caseharden/maven/NoTests";

    private final Path scratch;
    private final String reports;
    /** For each module that runs tests, by its group and artifact: the ids of Surefire's executions. */
    private final Map<?, ?> executions;
    /** Surefire's patterns, or null to start Surefire with no test at all. */
    private final String tests;

    private final boolean wholeSuite;
    private final List<?> waivedChecks;
    private final List<?> includedGroups;
    private final List<?> excludedGroups;
    private final Map<?, ?> properties;
    private final String testJvmOptions;

    NarrowedBuild(Map<?, ?> request) {
        scratch = Paths.get((String) request.get("scratch"));
        reports = (String) request.get("reports");
        executions = (Map<?, ?>) request.get("executions");
        tests = (String) request.get("tests");
        wholeSuite = Boolean.TRUE.equals(request.get("whole_suite"));
        waivedChecks = (List<?>) request.get("waived_checks");
        includedGroups = (List<?>) request.get("included_groups");
        excludedGroups = (List<?>) request.get("excluded_groups");
        properties = (Map<?, ?>) request.get("properties");
        testJvmOptions = (String) request.get("test_jvm_options");
    }

    void applyTo(MavenSession session) throws MavenExecutionException {
        if (tests == null && !wholeSuite) {
            writeClassWithNoTests();
        }
        for (MavenProject project : session.getProjects()) {
            keepInsideCopy(project);
            // Other test plugins heed skipTests, and coverage bars cannot be met by a few classes.
            project.getProperties().setProperty("skipTests", "true");
            project.getProperties().setProperty("skipITs", "true");
            project.getProperties().setProperty("jacoco.skip", "true");
            project.getProperties().setProperty("maven.javadoc.skip", "true");
            List<?> chosen = (List<?>) executions.get(project.getGroupId() + ":" + project.getArtifactId());
            if (chosen != null) {
                new StyleTools(project).checkTests(waivedChecks);
            }
            for (Plugin plugin : project.getBuildPlugins()) {
                if (plugin.getArtifactId().equals(Description.SUREFIRE)) {
                    for (PluginExecution execution : plugin.getExecutions()) {
                        narrow(execution, chosen != null && chosen.contains(execution.getId()));
                    }
                }
            }
        }
    }

    void keepInsideCopy(MavenProject project) throws MavenExecutionException {
        if (!isInsideCopy(project.getBasedir().getPath())) {
            throw new MavenExecutionException(
                    "The build reaches outside its copy; name the POM by a relative path",
                    project.getFile());
        }
        Build build = project.getBuild();
        if (!isInsideCopy(build.getDirectory())) {
            build.setDirectory(new File(project.getBasedir(), "target").getPath());
        }
        if (!isInsideCopy(build.getOutputDirectory())) {
            build.setOutputDirectory(new File(build.getDirectory(), "classes").getPath());
        }
        if (!isInsideCopy(build.getTestOutputDirectory())) {
            build.setTestOutputDirectory(new File(build.getDirectory(), "test-classes").getPath());
        }
    }

    /** By its canonical path, since the copy links to the folders around the project. */
    private boolean isInsideCopy(String path) throws MavenExecutionException {
        try {
            return new File(path).getCanonicalFile().toPath().startsWith(scratch);
        } catch (IOException failure) {
            throw new MavenExecutionException("Cannot resolve " + path, failure);
        }
    }

    private void narrow(PluginExecution execution, boolean isChosen) {
        Xpp3Dom written = (Xpp3Dom) execution.getConfiguration();
        Xpp3Dom configuration = written == null ? new Xpp3Dom("configuration") : new Xpp3Dom(written);
        execution.setConfiguration(configuration);
        set(configuration, "skipTests", String.valueOf(!isChosen));
        set(configuration, "failIfNoTests", "false");
        set(configuration, "failIfNoSpecifiedTests", "false");
        set(configuration, "testFailureIgnore", "false");
        set(configuration, "reportsDirectory", reports);
        if (!wholeSuite) {
            nameTests(configuration);
        }
        if (testJvmOptions != null) {
            forkWithOptions(configuration);
        }
        // The first would hide the reports, the second would put display names in them.
        remove(configuration, "disableXmlReport");
        remove(configuration, "statelessTestsetReporter");
        remove(configuration, "skipAfterFailureCount");
        remove(configuration, "reportNameSuffix");
    }

    /** Tests that ran in Maven's own JVM would not get them. */
    private void forkWithOptions(Xpp3Dom configuration) {
        set(configuration, "forkCount", "1");
        Xpp3Dom forkMode = configuration.getChild("forkMode");
        if (forkMode != null && ("never".equals(forkMode.getValue()) || "none".equals(forkMode.getValue()))) {
            forkMode.setValue("once");
        }
        if (configuration.getChild("environmentVariables") == null) {
            configuration.addChild(new Xpp3Dom("environmentVariables"));
        }
        set(configuration.getChild("environmentVariables"), "JAVA_TOOL_OPTIONS", testJvmOptions);
    }

    private void nameTests(Xpp3Dom configuration) {
        set(configuration, "test", tests == null ? NO_TESTS : tests);
        if (tests == null) {
            set(configuration, "testClassesDirectory", scratch.resolve("no-tests").toString());
            // That class belongs to no module of the project's.
            set(configuration, "useModulePath", "false");
        }
        if (configuration.getChild("suiteXmlFiles") != null) {
            standInForSuiteFiles(configuration);
        }
    }

    /** Surefire ignores TestNG's suite files once tests are named, and with them their groups and parameters. */
    private void standInForSuiteFiles(Xpp3Dom configuration) {
        setList(configuration, "groups", includedGroups);
        setList(configuration, "excludedGroups", excludedGroups);
        if (configuration.getChild("systemPropertyVariables") == null) {
            configuration.addChild(new Xpp3Dom("systemPropertyVariables"));
        }
        Xpp3Dom variables = configuration.getChild("systemPropertyVariables");
        properties.forEach((name, value) -> {
            // The copy has a folder of its own.
            if (!name.equals("basedir") && variables.getChild((String) name) == null) {
                set(variables, (String) name, (String) value);
            }
        });
    }

    private static void setList(Xpp3Dom configuration, String name, List<?> items) {
        if (!items.isEmpty()) {
            set(configuration, name, items.stream().map(String::valueOf).collect(Collectors.joining(",")));
        }
    }

    private void writeClassWithNoTests() throws MavenExecutionException {
        Path file = scratch.resolve("no-tests").resolve(NO_TESTS + ".class");
        try (InputStream bytes = NoTests.class.getResourceAsStream("NoTests.class")) {
            Files.createDirectories(file.getParent());
            Files.copy(bytes, file);
        } catch (IOException failure) {
            throw new MavenExecutionException("Cannot write " + file, failure);
        }
    }

    private static void set(Xpp3Dom configuration, String name, String value) {
        remove(configuration, name);
        Xpp3Dom child = new Xpp3Dom(name);
        child.setValue(value);
        configuration.addChild(child);
    }

    private static void remove(Xpp3Dom configuration, String name) {
        for (int index = configuration.getChildCount() - 1; index >= 0; index--) {
            if (configuration.getChild(index).getName().equals(name)) {
                configuration.removeChild(index);
            }
        }
    }
}
