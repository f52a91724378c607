package caseharden.compiler;

import caseharden.protocol.Server;
import java.util.HashMap;
import java.util.Map;

/** The compiler worker: a warm javac that reads the suite's tests and builds candidates. It runs no tests. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        Javac javac = new Javac();
        Map<String, Server.Handler> ops = new HashMap<>();
        ops.put("configure", javac::configure);
        ops.put("extract", request -> Extractor.extract(javac, request));
        ops.put(
                "compile",
                request ->
                        javac.compile(SourceText.listOf(request.get("sources"))).toJson());
        ops.put("read", request -> new HostReader(javac).read(SourceText.listOf(request.get("sources"))));
        TypeIndex index = new TypeIndex(javac);
        ops.put("outline", index::outline);
        ops.put("stubs", index::stubs);
        Server.serve(ops);
    }
}
