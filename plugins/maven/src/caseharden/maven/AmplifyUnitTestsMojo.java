package caseharden.maven;

import java.io.File;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;

/** DSpot's goal: runs `caseharden dspot` on each module. Each property is the option of its name. */
@Mojo(name = "amplify-unit-tests", defaultPhase = LifecyclePhase.VERIFY)
public final class AmplifyUnitTestsMojo extends BinaryMojo {
    @Parameter(property = "absolute-path-to-project-root") private File absolutePathToProjectRoot;
    @Parameter(property = "target-module") private String targetModule;
    @Parameter(property = "verbose") private boolean verbose;
    @Parameter(property = "example") private boolean example;
    @Parameter(property = "test") private List<String> test;
    @Parameter(property = "cases") private List<String> cases;
    @Parameter(property = "test-cases") private List<String> testCases;
    @Parameter(property = "test-methods") private List<String> testMethods;
    @Parameter(property = "amplifiers") private List<String> amplifiers;
    @Parameter(property = "absolute-path-to-second-version") private String absolutePathToSecondVersion;
    @Parameter(property = "allow-path-in-assertions") private String allowPathInAssertions;
    @Parameter(property = "automatic-builder") private String automaticBuilder;
    @Parameter(property = "cache-size") private String cacheSize;
    @Parameter(property = "clean") private String clean;
    @Parameter(property = "collector") private String collector;
    @Parameter(property = "delta") private String delta;
    @Parameter(property = "descartes-mutators") private String descartesMutators;
    @Parameter(property = "descartes-version") private String descartesVersion;
    @Parameter(property = "dev-friendly") private String devFriendly;
    @Parameter(property = "excluded-classes") private String excludedClasses;
    @Parameter(property = "excluded-test-cases") private String excludedTestCases;
    @Parameter(property = "execute-test-parallel") private String executeTestParallel;
    @Parameter(property = "full-classpath") private String fullClasspath;
    @Parameter(property = "generate-new-test-class") private String generateNewTestClass;
    @Parameter(property = "gregor-mode") private String gregorMode;
    @Parameter(property = "input-ampl-distributor") private String inputAmplDistributor;
    @Parameter(property = "iteration") private String iteration;
    @Parameter(property = "jvm-args") private String jvmArgs;
    @Parameter(property = "keep-original-test-methods") private String keepOriginalTestMethods;
    @Parameter(property = "maven-home") private String mavenHome;
    @Parameter(property = "maven-pre-goals-test-execution") private String mavenPreGoalsTestExecution;
    @Parameter(property = "max-test-amplified") private String maxTestAmplified;
    @Parameter(property = "mongo-colname") private String mongoColname;
    @Parameter(property = "mongo-dbname") private String mongoDbname;
    @Parameter(property = "mongo-url") private String mongoUrl;
    @Parameter(property = "nb-parallel-exe-processors") private String nbParallelExeProcessors;
    @Parameter(property = "only-input-amplification") private String onlyInputAmplification;
    @Parameter(property = "output-directory") private String outputDirectory;
    @Parameter(property = "output-path") private String outputPath;
    @Parameter(property = "path-pit-result") private String pathPitResult;
    @Parameter(property = "path-to-additional-classpath-elements") private String pathToAdditionalClasspathElements;
    @Parameter(property = "path-to-test-list-csv") private String pathToTestListCsv;
    @Parameter(property = "pit-filter-classes-to-keep") private String pitFilterClassesToKeep;
    @Parameter(property = "pit-output-format") private String pitOutputFormat;
    @Parameter(property = "pit-version") private String pitVersion;
    @Parameter(property = "random-seed") private String randomSeed;
    @Parameter(property = "relative-path-to-classes") private String relativePathToClasses;
    @Parameter(property = "relative-path-to-source-code") private String relativePathToSourceCode;
    @Parameter(property = "relative-path-to-test-classes") private String relativePathToTestClasses;
    @Parameter(property = "relative-path-to-test-code") private String relativePathToTestCode;
    @Parameter(property = "repo-branch") private String repoBranch;
    @Parameter(property = "repo-slug") private String repoSlug;
    @Parameter(property = "restful") private String restful;
    @Parameter(property = "smtp-auth") private String smtpAuth;
    @Parameter(property = "smtp-host") private String smtpHost;
    @Parameter(property = "smtp-password") private String smtpPassword;
    @Parameter(property = "smtp-port") private String smtpPort;
    @Parameter(property = "smtp-tls") private String smtpTls;
    @Parameter(property = "smtp-username") private String smtpUsername;
    @Parameter(property = "system-properties") private String systemProperties;
    @Parameter(property = "target-one-test-class") private String targetOneTestClass;
    @Parameter(property = "test-criterion") private String testCriterion;
    @Parameter(property = "test-selector") private String testSelector;
    @Parameter(property = "time-out") private String timeOut;
    @Parameter(property = "use-maven-to-exe-test") private String useMavenToExeTest;
    @Parameter(property = "use-working-directory") private String useWorkingDirectory;
    @Parameter(property = "with-comment") private String withComment;

    @Override
    List<String> words() throws MojoExecutionException {
        File top = absolutePathToProjectRoot == null ? top(project).getBasedir() : absolutePathToProjectRoot;
        Path root = top.toPath().normalize();
        Path module = project.getBasedir().toPath().normalize();
        boolean isMeant = targetModule == null ? hasCode(project) : root.resolve(targetModule).normalize().equals(module);
        List<String> words = new ArrayList<>();
        if (!isMeant) {
            return words;
        }
        words.add("dspot");
        for (Map.Entry<String, String> option : options().entrySet()) {
            Object value = valueOf(option.getValue());
            if (Boolean.TRUE.equals(value)) {
                words.add("--" + option.getKey());
            } else if (value instanceof List && !((List<?>) value).isEmpty()) {
                String items = ((List<?>) value).stream().map(String::valueOf).collect(Collectors.joining(","));
                words.add("--" + option.getKey() + "=" + items);
            } else if (value instanceof String) {
                words.add("--" + option.getKey() + "=" + value);
            }
        }
        words.add("--absolute-path-to-project-root=" + root);
        if (targetModule == null && module.startsWith(root) && !module.equals(root)) {
            words.add("--target-module=" + root.relativize(module).toString().replace('\\', '/'));
        }
        return words;
    }

    /** Surefire, for one, would take -Dtest as its own. */
    @Override
    boolean passesOn(String property) {
        return super.passesOn(property) && !options().containsKey(property);
    }

    /** By the option's name, that of its field. */
    private Map<String, String> options() {
        Map<String, String> options = new TreeMap<>();
        execution.getMojoDescriptor().getParameterMap().forEach((field, parameter) -> {
            String expression = parameter.getExpression();
            if (expression != null && !expression.contains("caseharden.")) {
                options.put(expression.substring(2, expression.length() - 1), field);
            }
        });
        return options;
    }

    private Object valueOf(String name) throws MojoExecutionException {
        try {
            Field field = AmplifyUnitTestsMojo.class.getDeclaredField(name);
            return field.get(this);
        } catch (ReflectiveOperationException error) {
            throw new MojoExecutionException("cannot read the parameter " + name, error);
        }
    }
}
