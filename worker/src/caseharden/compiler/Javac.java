package caseharden.compiler;

import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.annotation.processing.Processor;
import javax.tools.Diagnostic;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** javac with one module's classpath and options. Nothing that it makes reaches the disk. */
final class Javac {
    /** One pass then reports every bad method, whether the fault is one of syntax, types or flow. */
    private static final List<String> ALWAYS = Arrays.asList(
            "-XDshould-stop.ifError=FLOW",
            "-XDshouldStopPolicyIfError=FLOW",
            "-Xmaxerrs",
            "10000",
            "-nowarn",
            "-Xlint:none",
            "-implicit:none",
            "-g");

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private StandardJavaFileManager files;
    private List<String> options;
    private List<File> testFolders;
    private Lombok lombok;

    Object configure(Map<String, Object> request) throws IOException {
        if (files != null) {
            files.close();
        }
        testFolders = filesOf(request.get("test_classes"));
        files = compiler.getStandardFileManager(null, Locale.ROOT, null);
        files.setLocation(StandardLocation.CLASS_PATH, filesOf(request.get("classpath")));
        // Without this, javac would prefer a source file that lies on the classpath to its class.
        files.setLocation(StandardLocation.SOURCE_PATH, new ArrayList<File>());
        options = new ArrayList<>(ALWAYS);
        List<File> processorPath = filesOf(request.get("classpath"));
        for (Iterator<?> each = ((List<?>) request.get("options")).iterator(); each.hasNext(); ) {
            String option = (String) each.next();
            if (option.equals("-processorpath")) {
                processorPath = filesOf(Arrays.asList(((String) each.next()).split(File.pathSeparator)));
            } else if (option.equals("-processor")) {
                each.next();
            } else if (!option.startsWith("-proc:")) {
                options.add(option);
            }
        }
        lombok = new Lombok(processorPath, compiler.getClass().getClassLoader());
        return Boolean.TRUE;
    }

    private static List<File> filesOf(Object paths) {
        List<File> files = new ArrayList<>();
        for (Object path : (List<?>) paths) {
            files.add(new File((String) path));
        }
        return files;
    }

    boolean isTestClass(String binaryName) {
        String file = binaryName.replace('.', '/') + ".class";
        return testFolders.stream().anyMatch(folder -> new File(folder, file).isFile());
    }

    Compilation compile(List<SourceText> sources) throws IOException {
        Compilation result = new Compilation();
        task(sources, result).generate();
        return result;
    }

    JavacTask task(List<SourceText> sources, Compilation result, String... moreOptions) {
        List<String> all = new ArrayList<>(options);
        all.addAll(Arrays.asList(moreOptions));
        Processor processor = lombok.processorFor(sources);
        if (processor == null) {
            all.add("-proc:none");
        }
        JavacTask task = (JavacTask) compiler.getTask(
                new StringWriter(),
                new InMemory(files, sources, result),
                diagnostic -> {
                    if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                        result.errors.add(new Compilation.Problem(
                                SourceText.indexOf(diagnostic.getSource(), sources),
                                diagnostic.getLineNumber(),
                                diagnostic.getPosition(),
                                diagnostic.getMessage(Locale.ROOT)));
                    }
                },
                all,
                null,
                sources);
        if (processor != null) {
            task.setProcessors(Collections.singletonList(processor));
        }
        return task;
    }

    private static final class InMemory extends ForwardingJavaFileManager<StandardJavaFileManager> {
        private final List<SourceText> sources;
        private final Compilation result;

        InMemory(StandardJavaFileManager files, List<SourceText> sources, Compilation result) {
            super(files);
            this.sources = sources;
            this.result = result;
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:/output" + kind.extension), kind) {
                @Override
                public OutputStream openOutputStream() {
                    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                    if (getKind() == Kind.CLASS) {
                        result.classes.add(new Compilation.Output(SourceText.indexOf(sibling, sources), name, bytes));
                    }
                    return bytes;
                }
            };
        }

        @Override
        public FileObject getFileForOutput(Location location, String packageName, String name, FileObject sibling) {
            return getJavaFileForOutput(location, name, JavaFileObject.Kind.OTHER, sibling);
        }
    }
}
