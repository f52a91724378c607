package caseharden.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.model.Build;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** What Maven knows once it has compiled a build's tests, as JSON values. Rust interprets them. */
final class Description {
    static final String SUREFIRE = "maven-surefire-plugin";
    private static final String COMPILER = "maven-compiler-plugin";

    private final MavenSession session;
    private final LifecycleExecutor lifecycle;
    private final Resolver resolver;
    private final Toolchains toolchains;
    private final KotlinPlugin kotlin;

    Description(
            MavenSession session,
            LifecycleExecutor lifecycle,
            Resolver resolver,
            Toolchains toolchains,
            KotlinPlugin kotlin) {
        this.session = session;
        this.lifecycle = lifecycle;
        this.resolver = resolver;
        this.toolchains = toolchains;
        this.kotlin = kotlin;
    }

    Map<String, Object> ofBuild(BuildFiles files) throws Exception {
        List<Object> modules = new ArrayList<>();
        for (MavenProject project : session.getProjects()) {
            session.setCurrentProject(project);
            modules.add(ofModule(project));
        }
        Properties system = session.getSystemProperties();
        Map<String, Object> build = new LinkedHashMap<>();
        build.put("maven_version", system.getProperty("maven.version", "unknown"));
        build.put("platform_encoding", system.getProperty("file.encoding"));
        build.put("local_repository", session.getLocalRepository().getBasedir());
        build.put("top_folder", session.getRequest().getMultiModuleProjectDirectory().getPath());
        build.put("user_properties", new TreeMap<>(session.getUserProperties()));
        build.put("poms", files.poms);
        build.put("other_build_files", files.others);
        build.put("modules", modules);
        return build;
    }

    private Map<String, Object> ofModule(MavenProject project) throws Exception {
        List<MojoExecution> plan = lifecycle.calculateExecutionPlan(session, "test").getMojoExecutions();
        List<MojoExecution> tests = goals(plan, SUREFIRE, "test");
        List<MojoExecution> testCompilers = goals(plan, COMPILER, "testCompile");
        List<Artifact> classpath = new ArrayList<>();
        if (!tests.isEmpty() || !testCompilers.isEmpty()) {
            classpath = resolver.testClasspath(session, project);
        }
        if (!tests.isEmpty()) {
            classpath.addAll(resolver.platformAdditions(session, classpath, tests.get(0).getPlugin()));
        }
        List<Object> surefire = new ArrayList<>();
        Set<String> planned = new HashSet<>();
        for (MojoExecution execution : tests) {
            Map<String, Object> described = ofExecution(execution, "additionalClasspathDependencies");
            described.put("java", toolchains.java(session, new Parameters(session, execution).map("jdkToolchain")));
            surefire.add(described);
            planned.add(execution.getExecutionId());
        }
        List<Object> laterTests = new ArrayList<>();
        for (MojoExecution execution : LaterTests.of(project, planned)) {
            laterTests.add(ofExecution(execution, "additionalClasspathDependencies"));
        }
        Map<String, Set<String>> roots = rootsByOutput(project, plan);
        Build build = project.getBuild();
        String classes = normal(build.getOutputDirectory());
        String testClasses = normal(build.getTestOutputDirectory());
        Map<String, Object> module = new LinkedHashMap<>();
        module.put("group", project.getGroupId());
        module.put("artifact", project.getArtifactId());
        module.put("packaging", project.getPackaging());
        module.put("dir", normal(project.getBasedir().getPath()));
        module.put("build_dir", normal(build.getDirectory()));
        module.put("main", ofSourceSet(roots.get(classes), project.getResources(), classes));
        module.put("test", ofSourceSet(roots.get(testClasses), project.getTestResources(), testClasses));
        module.put("roots_by_output", roots);
        module.put("libraries", ofLibraries(classpath));
        module.put(
                "compiler",
                testCompilers.isEmpty() ? null : ofExecution(testCompilers.get(0), "annotationProcessorPaths"));
        module.put("surefire", surefire);
        module.put("later_tests", laterTests);
        module.put("formatter", new StyleTools(project).formatter());
        module.put("kotlin", ofKotlin(plan));
        return module;
    }

    private Map<String, Object> ofKotlin(List<MojoExecution> plan) throws Exception {
        Map<String, Object> described = new LinkedHashMap<>();
        for (String half : new String[] {"main", "test"}) {
            List<MojoExecution> found =
                    goals(plan, KotlinPlugin.ARTIFACT, half.equals("main") ? "compile" : "test-compile");
            if (!found.isEmpty()) {
                described.put(half, ofExecution(found.get(0)));
                described.put("jars", kotlin.jars(session, found.get(0)));
            }
        }
        return described.isEmpty() ? null : described;
    }

    /** An execution of the compiler may have source roots and a class folder of its own. */
    private Map<String, Set<String>> rootsByOutput(MavenProject project, List<MojoExecution> plan) throws Exception {
        Map<String, Set<String>> roots = new TreeMap<>();
        Build build = project.getBuild();
        addRoots(roots, build.getOutputDirectory(), project.getCompileSourceRoots());
        addRoots(roots, build.getTestOutputDirectory(), project.getTestCompileSourceRoots());
        for (MojoExecution execution : goals(plan, KotlinPlugin.ARTIFACT, "compile")) {
            addRoots(roots, build.getOutputDirectory(), new Parameters(session, execution).list("sourceDirs"));
        }
        for (MojoExecution execution : goals(plan, KotlinPlugin.ARTIFACT, "test-compile")) {
            addRoots(roots, build.getTestOutputDirectory(), new Parameters(session, execution).list("sourceDirs"));
        }
        for (MojoExecution execution : plan) {
            Parameters parameters = new Parameters(session, execution);
            String output = execution.getArtifactId().equals(COMPILER) ? parameters.text("outputDirectory") : null;
            if (output != null) {
                if (Boolean.parseBoolean(parameters.text("multiReleaseOutput"))) {
                    output += "/META-INF/versions/" + parameters.text("release");
                }
                addRoots(roots, output, parameters.list("compileSourceRoots"));
            }
        }
        return roots;
    }

    private void addRoots(Map<String, Set<String>> roots, String output, List<String> more) {
        Set<String> known = roots.computeIfAbsent(normal(output), absent -> new LinkedHashSet<>());
        more.forEach(root -> known.add(normal(root)));
    }

    private Map<String, Object> ofExecution(MojoExecution execution, String dependenciesParameter)
            throws Exception {
        List<String> coordinates = new Parameters(session, execution).coordinates(dependenciesParameter);
        Map<String, Object> described = ofExecution(execution);
        described.put("libraries", ofLibraries(resolver.withDependencies(session, coordinates)));
        return described;
    }

    private Map<String, Object> ofExecution(MojoExecution execution) throws Exception {
        Map<String, Object> described = new LinkedHashMap<>();
        described.put("plugin", execution.getArtifactId());
        described.put("id", execution.getExecutionId());
        described.put("version", String.valueOf(execution.getVersion()));
        described.put("parameters", new Parameters(session, execution).tree());
        described.put("libraries", new ArrayList<>());
        return described;
    }

    private Map<String, Object> ofSourceSet(Set<String> roots, List<Resource> resources, String output) {
        List<Object> describedResources = new ArrayList<>();
        for (Resource resource : resources) {
            String target = resource.getTargetPath() == null ? "" : resource.getTargetPath();
            Map<String, Object> described = new LinkedHashMap<>();
            described.put("dir", normal(resource.getDirectory()));
            described.put("target", normal(new File(output).toPath().resolve(target).toString()));
            described.put("includes", resource.getIncludes());
            described.put("excludes", resource.getExcludes());
            describedResources.add(described);
        }
        Map<String, Object> set = new LinkedHashMap<>();
        set.put("roots", roots);
        set.put("resources", describedResources);
        set.put("output", output);
        return set;
    }

    private List<Object> ofLibraries(List<Artifact> artifacts) {
        List<Object> libraries = new ArrayList<>();
        for (Artifact artifact : artifacts) {
            Map<String, Object> library = new LinkedHashMap<>();
            library.put("key", Resolver.key(artifact));
            library.put("scope", artifact.getScope() == null ? "runtime" : artifact.getScope());
            library.put("path", normal(pathOf(artifact)));
            libraries.add(library);
        }
        return libraries;
    }

    /** For a sibling, Maven may offer a jar from an earlier build; its class folder is current. */
    private String pathOf(Artifact artifact) {
        for (MavenProject sibling : session.getProjects()) {
            if (Resolver.key(sibling.getArtifact()).equals(Resolver.key(artifact))
                    && sibling.getVersion().equals(artifact.getBaseVersion())) {
                if (!artifact.hasClassifier() && !Packaging.hasShadedJar(sibling)) {
                    return sibling.getBuild().getOutputDirectory();
                }
                if ("tests".equals(artifact.getClassifier())) {
                    return sibling.getBuild().getTestOutputDirectory();
                }
            }
        }
        return artifact.getFile().getPath();
    }

    private String normal(String path) {
        return session.getCurrentProject().getBasedir().toPath().resolve(path).normalize().toString();
    }

    private static List<MojoExecution> goals(List<MojoExecution> plan, String plugin, String goal) {
        List<MojoExecution> found = new ArrayList<>(plan);
        found.removeIf(execution -> !execution.getArtifactId().equals(plugin) || !execution.getGoal().equals(goal));
        return found;
    }
}
