package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Reads test sources into sketches, and compiles the copies of their classes inside which sketches run. */
final class HostReader {
    private final Javac javac;

    HostReader(Javac javac) {
        this.javac = javac;
    }

    Map<String, Object> read(List<SourceText> sources) throws IOException {
        Compilation reading = new Compilation();
        // With -parameters, javac also learns parameter names from the debug data of compiled classes.
        JavacTask task = javac.task(sources, reading, "-parameters");
        Iterable<? extends CompilationUnitTree> units = task.parse();
        task.analyze();

        List<HostFile> files = new ArrayList<>();
        for (CompilationUnitTree unit : units) {
            SourceText source = sources.get(SourceText.indexOf(unit.getSourceFile(), sources));
            if (reading.errors.stream().noneMatch(error -> error.source == source.index)) {
                try {
                    files.add(new HostFile(source, new Symbols(task, unit, source.text, javac::isTestClass)));
                } catch (RuntimeException | StackOverflowError e) {
                    reading.errors.add(new Compilation.Problem(source.index, 1, 0, "its tests cannot be read: " + e));
                }
            }
        }
        Compilation copies = compileCopies(files, reading.errors);
        Map<String, Object> answer = copies.toJson();
        answer.put("errors", reading.toJson().get("errors"));
        List<Object> hosts = new ArrayList<>();
        for (HostFile file : files) {
            hosts.addAll(file.hosts());
        }
        return object("compiled", answer, "hosts", hosts);
    }

    /** Compiles until clean, dropping the verbatims, or else the files, at which errors point. */
    private Compilation compileCopies(List<HostFile> files, List<Compilation.Problem> fatal) throws IOException {
        while (!files.isEmpty()) {
            List<SourceText> copies = new ArrayList<>();
            for (HostFile file : files) {
                copies.add(file.copy());
            }
            Compilation result = javac.compile(copies);
            if (result.errors.isEmpty()) {
                return result;
            }
            for (Compilation.Problem error : result.errors) {
                for (Iterator<HostFile> each = files.iterator(); each.hasNext(); ) {
                    HostFile file = each.next();
                    if (error.source < 0 || error.source == file.source.index && !file.dropVerbatimAt(error.offset)) {
                        fatal.add(new Compilation.Problem(file.source.index, error.line, error.offset, error.message));
                        each.remove();
                    }
                }
            }
        }
        return new Compilation();
    }
}
