package caseharden.coverage;

import static caseharden.protocol.JsonObjects.object;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ICoverageNode;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.analysis.ISourceNode;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.internal.data.CRC64;

/**
 * All that JaCoCo's report would say about some classes. The answer is large, so its structures are lists with their
 * fields in order.
 */
final class Report {
    private Report() {}

    /** For each class of the request, its figures or the reason why JaCoCo refuses it. */
    static Object of(Map<String, Object> request) {
        CoverageBuilder builder = new CoverageBuilder();
        List<Object> outcomes = new ArrayList<>();
        for (Object item : (List<?>) request.get("classes")) {
            try {
                IClassCoverage coverage = analyse((Map<?, ?>) item);
                builder.visitCoverage(coverage);
                outcomes.add(coverage);
            } catch (IOException refusal) {
                outcomes.add(refusal);
            }
        }
        // Only now does the builder credit Kotlin's inline functions with what their copies ran.
        builder.getClasses();
        outcomes.replaceAll(outcome -> outcome instanceof IOException
                ? Main.refusal((IOException) outcome)
                : object("Ok", describe((IClassCoverage) outcome)));
        return outcomes;
    }

    private static IClassCoverage analyse(Map<?, ?> item) throws IOException {
        byte[] bytes = Base64.getDecoder().decode((String) item.get("bytes"));
        ExecutionDataStore store = new ExecutionDataStore();
        if (item.get("probes") != null) {
            BitSet bits = BitSet.valueOf(Base64.getDecoder().decode((String) item.get("probes")));
            boolean[] probes = new boolean[((Long) item.get("probe_count")).intValue()];
            for (int i = 0; i < probes.length; i++) {
                probes[i] = bits.get(i);
            }
            store.put(new ExecutionData(CRC64.classId(bytes), "", probes));
        }
        List<IClassCoverage> analysed = new ArrayList<>();
        new Analyzer(store, analysed::add).analyzeClass(bytes, "");
        if (analysed.isEmpty()) {
            throw new IOException("it describes a module or a package");
        }
        return analysed.get(0);
    }

    private static Object describe(IClassCoverage coverage) {
        List<Object> methods = new ArrayList<>();
        for (IMethodCoverage method : coverage.getMethods()) {
            methods.add(Arrays.asList(method.getName(), method.getDesc(), counters(method), lines(method)));
        }
        List<Object> counters = counters(coverage);
        counters.add(pair(coverage.getClassCounter()));
        return Arrays.asList(counters, lines(coverage), methods);
    }

    private static List<Object> counters(ICoverageNode node) {
        List<Object> counters = new ArrayList<>();
        Collections.addAll(
                counters,
                pair(node.getInstructionCounter()),
                pair(node.getBranchCounter()),
                pair(node.getLineCounter()),
                pair(node.getComplexityCounter()),
                pair(node.getMethodCounter()));
        return counters;
    }

    private static List<Object> lines(ISourceNode node) {
        List<Object> lines = new ArrayList<>();
        for (int number = node.getFirstLine(); number <= node.getLastLine(); number++) {
            ILine line = node.getLine(number);
            if (line.getStatus() != ICounter.EMPTY) {
                lines.add(new Object[] {number, pair(line.getInstructionCounter()), pair(line.getBranchCounter())});
            }
        }
        return lines;
    }

    private static int[] pair(ICounter counter) {
        return new int[] {counter.getMissedCount(), counter.getCoveredCount()};
    }
}
