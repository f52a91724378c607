package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;
import static java.util.Collections.emptyList;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;

/** A class that declares or inherits tests: its sketches, its fixtures, and the constants that its tests can use. */
final class Host {
    private static final String JUNIT4 = "org.junit.Test";
    private static final String JUPITER = "org.junit.jupiter.api.Test";
    private static final String[] JUPITER_TESTS = {
        JUPITER, "org.junit.jupiter.params.ParameterizedTest", "org.junit.jupiter.api.RepeatedTest"
    };
    private static final int MOST_CONSTANTS_OF_A_TYPE = 24;

    final ClassTree tree;
    final List<MethodTree> tests = new ArrayList<>();
    final Verbatims verbatims;
    private final Symbols symbols;
    private final TypeElement type;
    private final String framework;
    private final List<Object> sketches = new ArrayList<>();
    private final List<Map<String, Object>> constants;
    private final Map<String, Object> description;

    private Host(Symbols symbols, ClassTree tree, String framework, Map<Element, MethodTree> methods) {
        this.symbols = symbols;
        this.tree = tree;
        this.type = (TypeElement) symbols.element(tree);
        this.framework = framework;
        this.verbatims = new Verbatims(symbols, type);
        Set<String> usedTypes = new LinkedHashSet<>();
        for (Tree member : tree.getMembers()) {
            Element element = member instanceof MethodTree ? symbols.element(member) : null;
            if (methods.containsKey(element) && frameworkOf(symbols, type, (ExecutableElement) element) != null) {
                tests.add((MethodTree) member);
                sketch((ExecutableElement) element, methods, usedTypes);
            }
        }
        this.constants = constants(usedTypes);
        this.description = describe();
    }

    /** Null for a class without tests. */
    static Host of(Symbols symbols, ClassTree tree, Map<Element, MethodTree> methods) {
        TypeElement type = (TypeElement) symbols.element(tree);
        if (tree.getKind() != Tree.Kind.CLASS) {
            return null;
        }
        List<Element> members = new ArrayList<>(type.getEnclosedElements());
        members.addAll(symbols.elements.getAllMembers(type));
        for (ExecutableElement method : ElementFilter.methodsIn(members)) {
            String framework = frameworkOf(symbols, type, method);
            if (framework != null) {
                return new Host(symbols, tree, framework, methods);
            }
        }
        return null;
    }

    private static String frameworkOf(Symbols symbols, TypeElement type, ExecutableElement method) {
        for (String annotation : JUPITER_TESTS) {
            if (Symbols.annotation(method, annotation) != null) {
                return "jupiter";
            }
        }
        if (Symbols.annotation(method, JUNIT4) != null) {
            return "junit4";
        }
        boolean named = method.getSimpleName().toString().startsWith("test")
                && method.getParameters().isEmpty();
        return named
                        && Symbols.has(method, Modifier.PUBLIC)
                        && symbols.isSubtype(type.asType(), "junit.framework.TestCase")
                ? "junit3"
                : null;
    }

    private void sketch(ExecutableElement test, Map<Element, MethodTree> methods, Set<String> usedTypes) {
        AnnotationMirror annotation = Symbols.annotation(test, JUNIT4);
        boolean expects = annotation != null
                && annotation.getElementValues().keySet().stream()
                        .anyMatch(key -> key.getSimpleName().contentEquals("expected"));
        for (Consumer<Statements> row : Rows.of(symbols, test, methods)) {
            Statements statements = new Statements(symbols, verbatims, type, methods);
            statements.steps.attempt(() -> row.accept(statements));
            statements.steps.guarded = expects;
            statements.translate(methods.get(test).getBody());
            for (Map<String, Object> step : statements.steps.all) {
                if (((Map<?, ?>) step.get("op")).get("kind").equals("read")) {
                    usedTypes.add((String) step.get("type"));
                }
            }
            sketches.add(object("test", test.getSimpleName().toString(), "steps", statements.steps.all));
        }
    }

    /** Reads of the constants that the class declares, and of those that the types of its constants offer. */
    private List<Map<String, Object>> constants(Set<String> usedTypes) {
        Steps steps = new Steps(symbols);
        Expressions expressions = new Expressions(symbols, verbatims, type, steps);
        for (VariableElement field : ElementFilter.fieldsIn(symbols.elements.getAllMembers(type))) {
            if (isConstant(field) && symbols.isTestCode(field.getEnclosingElement())) {
                steps.attempt(() -> expressions.read(field, field.asType(), emptyList(), "none"));
            }
        }
        for (String used : usedTypes) {
            TypeElement owner = symbols.elements.getTypeElement(used.replace('$', '.'));
            if (owner != null) {
                ElementFilter.fieldsIn(owner.getEnclosedElements()).stream()
                        .filter(field -> isConstant(field) && Symbols.has(field, Modifier.PUBLIC))
                        .filter(field -> symbols.types.isSameType(field.asType(), owner.asType())
                                && !symbols.elements.isDeprecated(field))
                        .limit(MOST_CONSTANTS_OF_A_TYPE)
                        .forEach(field -> steps.attempt(
                                () -> expressions.read(field, field.asType(), emptyList(), object("class", used))));
            }
        }
        return steps.all;
    }

    private static boolean isConstant(VariableElement field) {
        return Symbols.has(field, Modifier.STATIC) && Symbols.has(field, Modifier.FINAL);
    }

    /** The instance fields that the test's own code declares, rules and extensions apart. */
    private List<Object> fixtures() {
        List<Object> fixtures = new ArrayList<>();
        for (VariableElement field : ElementFilter.fieldsIn(symbols.elements.getAllMembers(type))) {
            boolean machinery = field.getAnnotationMirrors().stream()
                    .anyMatch(annotation ->
                            annotation.getAnnotationType().toString().startsWith("org.junit."));
            if (!Symbols.has(field, Modifier.STATIC)
                    && !machinery
                    && symbols.isTestCode(field.getEnclosingElement())
                    && field.asType().getKind() == TypeKind.DECLARED) {
                String fieldType = symbols.text(symbols.types.asMemberOf((DeclaredType) type.asType(), field));
                fixtures.add(object("member", symbols.member(field), "type", fieldType));
            }
        }
        return fixtures;
    }

    /** Named after the class, so that a subclass's driver does not override its parent's. */
    private String driver() {
        return "testCaseharden$" + type.getSimpleName();
    }

    String driverDeclaration() {
        String annotation =
                framework.equals("junit3") ? "" : "@" + (framework.equals("junit4") ? JUNIT4 : JUPITER) + " ";
        StringBuilder body = new StringBuilder("caseharden.runtime.Driver.run(this);");
        // From Java 19 on, javac drops the link to an enclosing instance that nothing uses.
        Element inner = type;
        while (inner.getEnclosingElement() instanceof TypeElement && !Symbols.has(inner, Modifier.STATIC)) {
            inner = inner.getEnclosingElement();
            body.append(" java.util.Objects.requireNonNull(")
                    .append(inner.getSimpleName())
                    .append(".this);");
        }
        return annotation + "public void " + driver() + "() { " + body + " }";
    }

    Map<String, Object> toJson() {
        description.put("verbatims", new ArrayList<>(verbatims.methods.values()));
        return description;
    }

    private Map<String, Object> describe() {
        Map<String, Object> habits = new Assertions(symbols).habits(tree);
        TypeElement junit = symbols.elements.getTypeElement("org.junit.Assert");
        boolean assertThrows = framework.equals("jupiter")
                || junit != null
                        && junit.getEnclosedElements().stream()
                                .anyMatch(m -> m.getSimpleName().contentEquals("assertThrows"));
        return object(
                "class",
                symbols.binaryName(type),
                "framework",
                framework,
                "driver",
                driver(),
                "has_assert_throws",
                assertThrows,
                "habits",
                habits.isEmpty() ? new Assertions(symbols).habits(symbols.unit) : habits,
                "fixtures",
                fixtures(),
                "constants",
                constants,
                "sketches",
                sketches);
    }
}
