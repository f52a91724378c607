package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Outlines the types that tests hold, and those that it takes to call their methods. No type is outlined twice. */
final class TypeIndex {
    /** How many calls away from a requested type another is still outlined. */
    private static final int DEEPEST = 3;

    private static final int MOST_PER_REQUEST = 1500;

    private final Javac javac;
    /** With the types that each mentions, which a later request may be near enough to. */
    private final Map<String, Map<String, TypeMirror>> done = new HashMap<>();

    private Symbols symbols;
    private Outlines outlines;

    TypeIndex(Javac javac) {
        this.javac = javac;
    }

    /** {@code types} are written as in a sketch. {@code aimed} are classes, which get type arguments if they need any. */
    List<Object> outline(Map<String, Object> request) throws IOException {
        if (symbols == null) {
            start((List<?>) request.get("project"));
        }
        List<TypeMirror> ring = new ArrayList<>();
        for (Object name : (List<?>) request.get("aimed")) {
            ring.add(instantiated(symbols.typeNamed((String) name)));
        }
        for (Object text : (List<?>) request.get("types")) {
            ring.add(parse((String) text));
        }
        List<Object> answer = new ArrayList<>();
        for (int depth = 0; depth <= DEEPEST; depth++) {
            Map<String, TypeMirror> next = new LinkedHashMap<>();
            for (TypeMirror type : ring) {
                if (answer.size() < MOST_PER_REQUEST) {
                    add(type, answer, next);
                }
            }
            ring = new ArrayList<>(next.values());
        }
        return answer;
    }

    /** For each of {@code types}, which have been outlined, the calls on a mock of it that can be stubbed. */
    List<Object> stubs(Map<String, Object> request) {
        List<Object> answer = new ArrayList<>();
        for (Object text : (List<?>) request.get("types")) {
            TypeMirror type = parse((String) text);
            answer.add(type == null ? Collections.emptyList() : new Collaborators(symbols).stubsOf((DeclaredType) type));
        }
        return answer;
    }

    private void add(TypeMirror type, List<Object> answer, Map<String, TypeMirror> mentioned) {
        try {
            if (type == null || type.getKind() != TypeKind.DECLARED) {
                return;
            }
            String text = symbols.text(type);
            if (done.putIfAbsent(text, new LinkedHashMap<>()) == null) {
                Map<String, Object> outline = object("type", text);
                outline.putAll(outlines.of((DeclaredType) type, done.get(text)));
                answer.add(outline);
            }
            mentioned.putAll(done.get(text));
        } catch (RuntimeException unreadable) {
            // It mentions a class that is not on the classpath, so no test could use it either.
        }
    }

    private void start(List<?> projectClasses) throws IOException {
        SourceText empty = new SourceText(0, "Empty.java", "class Empty {}");
        JavacTask task = javac.task(Collections.singletonList(empty), new Compilation(), "-parameters");
        CompilationUnitTree unit = task.parse().iterator().next();
        task.analyze();
        symbols = new Symbols(task, unit, empty.text, javac::isTestClass);
        outlines = new Outlines(symbols, projectClasses);
    }

    /** With {@code String} for each type parameter, or raw if one will not take that. */
    private TypeMirror instantiated(TypeElement type) {
        if (type == null) {
            return null;
        }
        TypeMirror string = symbols.typeNamed("java.lang.String").asType();
        List<TypeMirror> arguments = new ArrayList<>();
        for (TypeParameterElement parameter : type.getTypeParameters()) {
            if (!symbols.types.isAssignable(string, symbols.types.erasure(parameter.asType()))) {
                return symbols.types.erasure(type.asType());
            }
            arguments.add(string);
        }
        return declared(type, arguments);
    }

    /** Null for a primitive, and for a type that mentions a type parameter of a test class. */
    private TypeMirror parse(String text) {
        if (text.equals("?")) {
            return symbols.types.getWildcardType(null, null);
        }
        if (text.startsWith("? ")) {
            TypeMirror bound = parse(text.substring(text.indexOf(' ', 2) + 1));
            boolean upper = text.startsWith("? extends ");
            return bound == null ? null : symbols.types.getWildcardType(upper ? bound : null, upper ? null : bound);
        }
        if (text.endsWith("[]")) {
            TypeMirror component = parse(text.substring(0, text.length() - 2));
            return component == null ? null : symbols.types.getArrayType(component);
        }
        int open = text.indexOf('<');
        TypeElement type = symbols.typeNamed(open < 0 ? text : text.substring(0, open));
        List<TypeMirror> arguments = new ArrayList<>();
        for (int at = open + 1, start = at, depth = 0; open >= 0 && at < text.length(); at++) {
            char letter = text.charAt(at);
            if (depth == 0 && (letter == ',' || letter == '>')) {
                arguments.add(parse(text.substring(start, at).trim()));
                start = at + 1;
            }
            depth += letter == '<' ? 1 : letter == '>' ? -1 : 0;
        }
        return type == null || arguments.contains(null) ? null : declared(type, arguments);
    }

    private TypeMirror declared(TypeElement type, List<TypeMirror> arguments) {
        try {
            return symbols.types.getDeclaredType(type, arguments.toArray(new TypeMirror[0]));
        } catch (IllegalArgumentException innerClassOfAGenericOne) {
            return null;
        }
    }
}
