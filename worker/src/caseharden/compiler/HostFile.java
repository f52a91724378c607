package caseharden.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.lang.model.element.Element;

/** One test source: its hosts, and the copy of it that gives each of them its drivers and its verbatims. */
final class HostFile {
    final SourceText source;
    private final Symbols symbols;
    private final Map<Element, MethodTree> methods = new LinkedHashMap<>();
    private final List<Host> hosts = new ArrayList<>();
    /** For the latest copy: by the offset at which a stretch of it starts, how to drop that stretch, or null. */
    private final TreeMap<Long, Runnable> droppers = new TreeMap<>();

    HostFile(SourceText source, Symbols symbols) {
        this.source = source;
        this.symbols = symbols;
        List<ClassTree> classes = new ArrayList<>();
        collect(symbols.unit.getTypeDecls(), classes);
        for (ClassTree type : classes) {
            Host host = Host.of(symbols, type, methods);
            if (host != null) {
                hosts.add(host);
            }
        }
    }

    private void collect(List<? extends Tree> members, List<ClassTree> classes) {
        for (Tree member : members) {
            if (member instanceof ClassTree) {
                classes.add((ClassTree) member);
                collect(((ClassTree) member).getMembers(), classes);
            } else if (member instanceof MethodTree && ((MethodTree) member).getBody() != null) {
                methods.put(symbols.element(member), (MethodTree) member);
            }
        }
    }

    List<Object> hosts() {
        List<Object> described = new ArrayList<>();
        for (Host host : hosts) {
            Map<String, Object> json = host.toJson();
            json.put("source", (long) source.index);
            described.add(json);
        }
        return described;
    }

    /** The copy. Its tests are never run, so their bodies are left out, which spares javac most of its work. */
    SourceText copy() {
        TreeMap<Integer, Object> edits = new TreeMap<>();
        for (Host host : hosts) {
            edits.put(symbols.end(host.tree) - 1, host);
            for (MethodTree test : host.tests) {
                if (test.getReturnType().toString().equals("void")) {
                    edits.put(symbols.start(test.getBody()), test.getBody());
                }
            }
        }
        droppers.clear();
        droppers.put(-1L, null);
        StringBuilder copy = new StringBuilder();
        int at = 0;
        for (Map.Entry<Integer, Object> edit : edits.entrySet()) {
            copy.append(source.text, at, edit.getKey());
            at = edit.getKey();
            if (edit.getValue() instanceof Host) {
                appendMembers((Host) edit.getValue(), copy);
            } else {
                copy.append("{}");
                at = symbols.end((Tree) edit.getValue());
            }
        }
        return new SourceText(
                source.index,
                source.path,
                copy.append(source.text, at, source.text.length()).toString());
    }

    private void appendMembers(Host host, StringBuilder copy) {
        copy.append('\n').append(String.join("\n", host.drivers.declarations())).append('\n');
        for (Map.Entry<String, String> verbatim : host.verbatims.methods.entrySet()) {
            String key = verbatim.getKey();
            droppers.put((long) copy.length(), () -> host.verbatims.methods.remove(key));
            copy.append(host.verbatims.declaration(verbatim)).append('\n');
        }
        droppers.put((long) copy.length(), null);
    }

    /** Leaves the verbatim at an offset of the latest copy out of the next one. False if none is there. */
    boolean dropVerbatimAt(long offset) {
        Runnable dropper = droppers.floorEntry(offset).getValue();
        if (dropper != null) {
            dropper.run();
        }
        return dropper != null;
    }
}
