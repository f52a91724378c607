package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** What one run of javac gave: classes, or errors. Both name their source by its position in the request. */
final class Compilation {
    final List<Output> classes = new ArrayList<>();
    final List<Problem> errors = new ArrayList<>();

    static final class Output {
        final int source;
        final String name;
        final ByteArrayOutputStream bytes;

        Output(int source, String name, ByteArrayOutputStream bytes) {
            this.source = source;
            this.name = name;
            this.bytes = bytes;
        }
    }

    static final class Problem {
        final int source;
        final long line;
        final long offset;
        final String message;

        Problem(int source, long line, long offset, String message) {
            this.source = source;
            this.line = line;
            this.offset = offset;
            this.message = message;
        }
    }

    Map<String, Object> toJson() {
        List<Object> encoded = new ArrayList<>();
        for (Output output : classes) {
            String bytes = Base64.getEncoder().encodeToString(output.bytes.toByteArray());
            encoded.add(object("source", (long) output.source, "name", output.name, "bytes", bytes));
        }
        List<Object> problems = new ArrayList<>();
        for (Problem error : errors) {
            Long source = error.source < 0 ? null : Long.valueOf(error.source);
            problems.add(object("source", source, "line", Math.max(error.line, 0), "message", error.message));
        }
        return object("classes", encoded, "errors", problems);
    }
}
