package caseharden.coverage;

import static caseharden.protocol.JsonObjects.object;

import caseharden.protocol.Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IBundleCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.OfflineInstrumentationAccessGenerator;

/**
 * The coverage worker: JaCoCo's library in a JVM of its own, where it can meet no other version of itself or of ASM. It
 * runs none of the project's code.
 */
public final class Main {
    /** By the numbers under which runners report their probes. */
    private final List<ProbedClass> classes = new ArrayList<>();

    private Main() {}

    public static void main(String[] arguments) {
        Main worker = new Main();
        Map<String, Server.Handler> ops = new HashMap<>();
        ops.put("instrument", worker::instrument);
        ops.put("analyse", worker::analyse);
        ops.put("count", worker::count);
        ops.put("report", Report::of);
        ops.put("instrument_offline", Main::instrumentOffline);
        Server.serve(ops);
    }

    /** A class that JaCoCo refuses takes no number. */
    private Object instrument(Map<String, Object> request) {
        byte[] original = Base64.getDecoder().decode((String) request.get("bytes"));
        try {
            ProbedClass probed = new ProbedClass(classes.size(), original);
            Object answer = probed.describe();
            classes.add(probed);
            return object("Ok", answer);
        } catch (IOException refusal) {
            return refusal(refusal);
        }
    }

    /** The class gets its probes from JaCoCo's own runtime. */
    private static Object instrumentOffline(Map<String, Object> request) {
        byte[] original = Base64.getDecoder().decode((String) request.get("bytes"));
        try {
            Instrumenter instrumenter = new Instrumenter(new OfflineInstrumentationAccessGenerator());
            return object("Ok", Base64.getEncoder().encodeToString(instrumenter.instrument(original, "")));
        } catch (IOException refusal) {
            return refusal(refusal);
        }
    }

    static Object refusal(IOException refusal) {
        return object("Err", String.valueOf(refusal.getCause() == null ? refusal : refusal.getCause()));
    }

    private Object analyse(Map<String, Object> request) throws IOException {
        ProbedClass probed = classes.get(((Long) request.get("class")).intValue());
        return probed.coveredByLine((List<?>) request.get("probes"));
    }

    /** The totals of a report on all the classes. The request has a list of probes for each. */
    private Object count(Map<String, Object> request) throws IOException {
        List<?> probes = (List<?>) request.get("probes");
        CoverageBuilder builder = new CoverageBuilder();
        for (int i = 0; i < classes.size(); i++) {
            classes.get(i).analyse((List<?>) probes.get(i), builder);
        }
        IBundleCoverage all = builder.getBundle("");
        return object(
                "instructions", toJson(all.getInstructionCounter()),
                "lines", toJson(all.getLineCounter()),
                "branches", toJson(all.getBranchCounter()),
                "methods", toJson(all.getMethodCounter()),
                "classes", toJson(all.getClassCounter()));
    }

    private static Object toJson(ICounter counter) {
        return object("covered", counter.getCoveredCount(), "total", counter.getTotalCount());
    }
}
