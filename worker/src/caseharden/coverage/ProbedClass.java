package caseharden.coverage;

import static caseharden.protocol.JsonObjects.object;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ICoverageVisitor;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.instr.Instrumenter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** One class with JaCoCo's probes in it, and what any set of those probes means for its lines. */
final class ProbedClass {
    /** The instructions of one method on one line. Those that have no line count as line 0. */
    private static final class Line {
        final IMethodCoverage method;
        final int number;
        final int instructions;
        final int covered;

        Line(IMethodCoverage method, int number, int instructions, int covered) {
            this.method = method;
            this.number = number;
            this.instructions = instructions;
            this.covered = covered;
        }
    }

    private final int number;
    private final byte[] original;
    private final byte[] instrumented;
    /** With no probe set. Null for a class that has no probes. */
    private ExecutionData blank;

    ProbedClass(int number, byte[] original) throws IOException {
        this.number = number;
        this.original = original;
        instrumented = new Instrumenter(this::fetchProbes).instrument(original, "");
    }

    /** Writes the code by which the class gets its probes from our runtime. Returns the stack that it needs. */
    private int fetchProbes(long id, String name, int count, MethodVisitor code) {
        blank = new ExecutionData(id, name, count);
        code.visitLdcInsn(number);
        code.visitLdcInsn(count);
        code.visitMethodInsn(Opcodes.INVOKESTATIC, "caseharden/runtime/Probes", "of", "(II)[Z", false);
        return 2;
    }

    Object describe() throws IOException {
        List<Object> lines = new ArrayList<>();
        for (Line line : lines(Collections.emptyList())) {
            lines.add(object(
                    "method",
                    line.method.getName(),
                    "descriptor",
                    line.method.getDesc(),
                    "number",
                    line.number,
                    "instructions",
                    line.instructions));
        }
        String bytes = Base64.getEncoder().encodeToString(instrumented);
        return object("bytes", bytes, "probe_count", blank == null ? 0 : blank.getProbes().length, "lines", lines);
    }

    /** In the order of {@link #describe}. */
    int[] coveredByLine(List<?> probes) throws IOException {
        return lines(probes).stream().mapToInt(line -> line.covered).toArray();
    }

    void analyse(List<?> probes, ICoverageVisitor visitor) throws IOException {
        ExecutionDataStore store = new ExecutionDataStore();
        if (!probes.isEmpty()) {
            ExecutionData data = store.get(blank.getId(), blank.getName(), blank.getProbes().length);
            for (Object probe : probes) {
                data.getProbes()[((Long) probe).intValue()] = true;
            }
        }
        new Analyzer(store, visitor).analyzeClass(original, "");
    }

    private List<Line> lines(List<?> probes) throws IOException {
        List<IClassCoverage> analysed = new ArrayList<>();
        analyse(probes, analysed::add);
        List<Line> lines = new ArrayList<>();
        for (IClassCoverage coverage : analysed) {
            for (IMethodCoverage method : coverage.getMethods()) {
                addLines(method, lines);
            }
        }
        return lines;
    }

    private static void addLines(IMethodCoverage method, List<Line> lines) {
        int unplaced = method.getInstructionCounter().getTotalCount();
        int unplacedCovered = method.getInstructionCounter().getCoveredCount();
        for (int number = method.getFirstLine(); number <= method.getLastLine(); number++) {
            ICounter counter = method.getLine(number).getInstructionCounter();
            if (counter.getTotalCount() > 0) {
                lines.add(new Line(method, number, counter.getTotalCount(), counter.getCoveredCount()));
                unplaced -= counter.getTotalCount();
                unplacedCovered -= counter.getCoveredCount();
            }
        }
        if (unplaced > 0) {
            lines.add(new Line(method, 0, unplaced, unplacedCovered));
        }
    }
}
