package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;

/**
 * The tests that the copy of a class gains to run sketches: one for each way in which its own tests are set up.
 *
 * <p>A driver keeps each injected parameter in a field of the same name, so to a sketch it is one more fixture.
 */
final class Drivers {
    private final Symbols symbols;
    private final TypeElement type;
    /** Names by the annotation, the parameters and the first statements, so that tests which are alike share one. */
    private final Map<List<String>, String> drivers = new LinkedHashMap<>();
    /** The types of the added fields, by their names. */
    private final Map<String, String> fields = new LinkedHashMap<>();

    Drivers(Symbols symbols, TypeElement type) {
        this.symbols = symbols;
        this.type = type;
    }

    /** The driver for tests like this one that take no parameters. */
    String plain(TestMethod test) {
        return named(test.annotationOfDriver(), "", "");
    }

    /** How a test is set up, with its driver. Its injected parameters get their values in each of the scripts. */
    Map<String, Object> setting(TestMethod test, MethodTree tree, List<Statements> scripts) {
        Map<String, Object> declarations = new LinkedHashMap<>();
        StringJoiner parameters = new StringJoiner(", ");
        StringBuilder keeping = new StringBuilder();
        for (VariableElement parameter : test.injected()) {
            String name = parameter.getSimpleName().toString();
            if (gainsField(name, symbols.text(parameter.asType()))) {
                Tree declared =
                        tree.getParameters().get(test.element.getParameters().indexOf(parameter));
                String text = symbols.source.substring(symbols.start(declared), symbols.end(declared));
                declarations.put(name, text.replaceAll("\\s*\\R\\s*", " "));
                parameters.add(text);
                keeping.append("this.").append(name).append(" = ").append(name).append("; ");
                scripts.forEach(script -> script.steps.attempt(() -> read(parameter, script.steps)));
            }
        }
        Map<String, Object> setting = test.toJson();
        StringBuilder annotations = new StringBuilder(test.annotationOfDriver());
        List<Object> carried = new ArrayList<>();
        for (String[] annotation : test.carriedOver(tree)) {
            annotations.append('@').append(Symbols.sourceText(annotation[0])).append(annotation[1]).append(' ');
            carried.add(Arrays.asList(annotation));
        }
        setting.put("annotations", carried);
        setting.put("driver", named(annotations.toString(), parameters.toString(), keeping.toString()));
        setting.put("injected", declarations);
        return setting;
    }

    /** False where the name already means something else. */
    private boolean gainsField(String name, String fieldType) {
        for (Element around = type; around instanceof TypeElement; around = around.getEnclosingElement()) {
            if (symbols.elements.getAllMembers((TypeElement) around).stream()
                    .anyMatch(member ->
                            member.getKind().isField() && member.getSimpleName().contentEquals(name))) {
                return false;
            }
        }
        return !type.getKind().isInterface()
                && fields.computeIfAbsent(name, unused -> fieldType).equals(fieldType);
    }

    private void read(VariableElement parameter, Steps steps) {
        String name = parameter.getSimpleName().toString();
        Map<String, Object> field = object("owner", symbols.binaryName(type), "name", name);
        field.putAll(object("is_static", false, "is_private", true, "is_final", true, "is_deprecated", false));
        List<Integer> host = singletonList(steps.add("host", type.asType(), emptyList()));
        int step = steps.add("read", parameter.asType(), host, "member", field, "qualifier", "none", "constant", null);
        steps.all.get(step).put("name", name);
        steps.locals.put(parameter, step);
    }

    /** Named after the class, so that a subclass's driver does not override its parent's. */
    private String named(String... parts) {
        return drivers.computeIfAbsent(
                Arrays.asList(parts), unused -> "testCaseharden$" + type.getSimpleName() + "$" + drivers.size());
    }

    List<String> declarations() {
        List<String> declarations = new ArrayList<>();
        fields.forEach(
                (name, fieldType) -> declarations.add("private " + Symbols.sourceText(fieldType) + " " + name + ";"));
        String modifiers = type.getKind().isInterface() ? "default" : "public";
        drivers.forEach((parts, name) -> declarations.add(parts.get(0) + modifiers + " void " + name + "("
                + parts.get(1) + ") { " + parts.get(2) + body() + " }"));
        return declarations;
    }

    private String body() {
        StringBuilder body = new StringBuilder("caseharden.runtime.Driver.run(this);");
        // From Java 19 on, javac drops the link to an enclosing instance that nothing uses.
        Element inner = type;
        while (inner.getEnclosingElement() instanceof TypeElement && !Symbols.has(inner, Modifier.STATIC)) {
            inner = inner.getEnclosingElement();
            body.append(" java.util.Objects.requireNonNull(")
                    .append(inner.getSimpleName())
                    .append(".this);");
        }
        return body.toString();
    }
}
